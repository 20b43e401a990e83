#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "stagesim/time.hpp"

namespace stagesim {

/// For people, rounded: "850us", "102.5ms", "1.204s", "12m05s", "3h20m".
std::string format_duration(Duration duration);
std::string format_instant(Instant instant);

/// "1 task", "2 tasks".
std::string count_of(std::int64_t count, std::string_view noun);

/// Users' text, safe for a terminal: control characters become visible escapes.
std::string printable(std::string_view text);

/// `; did you mean "cores"?` if a candidate is close to `word`, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace stagesim
