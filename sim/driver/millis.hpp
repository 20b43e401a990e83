#pragma once

#include <chrono>

#include "stagesim/time.hpp"

namespace stagesim::scheduler {

/// Spark's clock counts whole milliseconds, so every time that the driver compares is one of these.
using Millis = std::chrono::milliseconds;

constexpr Millis in_millis(Duration duration) {
    return std::chrono::duration_cast<Millis>(duration);
}

constexpr Millis in_millis(Instant instant) {
    return in_millis(instant.time_since_epoch());
}

}  // namespace stagesim::scheduler
