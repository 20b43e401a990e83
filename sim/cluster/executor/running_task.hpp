#pragma once

#include <vector>

#include "cluster/clock.hpp"
#include "cluster/rpc/envelope.hpp"
#include "cluster/shuffle/fetch_state.hpp"

namespace stagesim {

/// A task on its executor. What its end needs comes first, in one cache line.
struct alignas(64) RunningTask {
    enum class Phase : std::uint8_t { over, warming_up, locating, fetching, computing };

    TaskId id = TaskId::none;
    NodeId node = NodeId::none;
    std::int32_t partition = 0;
    ExecutorId executor = ExecutorId::none;
    TaskDescription description;
    Phase phase = Phase::over;
    /// How it will end, unless something comes between, and the event that decided so.
    TaskOutcome fate = TaskOutcome::success;
    EventId fate_cause = EventId::none;
    RunningTask* next_spare = nullptr;  ///< Once over, it waits for its executor's next task.

    Alarm alarm;  ///< Ends the phase. Unset while locating, and while the executor is frozen.
    Instant due;
    Duration work{};  ///< Left to compute at full speed, as of the last time the alarm was set.
    FetchState fetch;
};

}  // namespace stagesim
