#pragma once

#include <chrono>
#include <cstdint>

namespace stagesim {

using Duration = std::chrono::duration<std::int64_t, std::micro>;

/// Has no now(): simulated time always arrives as an argument.
struct SimClock {};
using Instant = std::chrono::time_point<SimClock, Duration>;

/// The longest time that an input may state, and the instant at which a run is cut off.
inline constexpr Duration max_duration = std::chrono::hours(24 * 3650);

}  // namespace stagesim
