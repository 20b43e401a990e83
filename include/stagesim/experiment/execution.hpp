#pragma once

#include <cstdint>
#include <functional>

namespace stagesim {

inline constexpr std::int32_t max_threads = 1024;

/// How a batch of runs is carried out. Nothing here changes a result.
struct Execution {
    std::int32_t threads = 0;  ///< 0: one for each core.
    /// Called on the caller's thread, several times a second. It may throw to stop the work.
    std::function<void(std::int64_t done, std::int64_t total)> progress;
};

}  // namespace stagesim
