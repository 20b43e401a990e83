#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stagesim/ids.hpp"
#include "stagesim/time.hpp"

namespace stagesim {

/// What dynamic allocation goes by, for comparison with Spark's.
struct AllocationState {
    std::int32_t target = 0;
    std::int32_t needed = 0;
    std::int32_t increment = 0;       ///< Of the target's next rise.
    std::optional<Instant> add_time;  ///< When it may next rise. Unset without a backlog.
    std::int32_t executors = 0;       ///< Added and not lost, released ones included.
    std::int32_t released = 0;
    std::vector<ExecutorId> expired;   ///< As of the last scan, in the order of their names.
    std::optional<Instant> next_scan;  ///< The start of time, if a scan has been asked for.
};

}  // namespace stagesim
