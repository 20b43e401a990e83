#pragma once

#include <vector>

#include "cluster/clock.hpp"
#include "cluster/rpc/envelope.hpp"
#include "cluster/shuffle/fetch_state.hpp"

namespace stagesim {

/// A task on its executor.
struct RunningTask {
    enum class Phase : std::uint8_t { warming_up, locating, fetching, computing };

    TaskId id = TaskId::none;
    NodeId node = NodeId::none;
    std::int32_t partition = 0;
    ExecutorId executor = ExecutorId::none;
    std::int32_t position = 0;  ///< In its executor's list.
    Phase phase = Phase::warming_up;
    TaskDescription description;

    Alarm alarm;  ///< Ends the phase. Unset while locating, and while the executor is frozen.
    Instant due;
    Duration work{};  ///< Left to compute at full speed, as of the last time the alarm was set.

    /// How it will end, unless something comes between, and the event that decided so.
    TaskOutcome fate = TaskOutcome::success;
    EventId fate_cause = EventId::none;

    FetchState fetch;
};

}  // namespace stagesim
