#pragma once

#include <cstdint>
#include <filesystem>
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

/// Users' text, safe for a terminal: control characters, direction overrides and bytes that are not
/// UTF-8 become visible escapes.
std::string printable(std::string_view text);

/// A file's name for a message: printable, or "standard input" for "-".
std::string name_of_input(const std::filesystem::path& path);

/// How many columns of a terminal it takes.
std::size_t display_width(std::string_view text);
/// With blanks after it, up to that many columns.
std::string padded(std::string text, std::size_t width);

/// Editors on Windows put a byte order mark before UTF-8.
std::string_view without_bom(std::string_view text);

/// `; did you mean "cores"?` if a candidate is close to `word`, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace stagesim
