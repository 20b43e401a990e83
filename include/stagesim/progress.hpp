#pragma once

#include <cstdint>

#include "stagesim/time.hpp"

namespace stagesim {

/// How far a run has come.
struct Progress {
    Instant now;
    std::int64_t steps = 0;  ///< A task takes about four.
    std::int64_t tasks_launched = 0;
    std::int64_t partitions_done = 0;  ///< A map output that is written again counts once.
    std::int64_t jobs_done = 0;        ///< Succeeded, failed or skipped.
    std::int64_t jobs = 0;
};

}  // namespace stagesim
