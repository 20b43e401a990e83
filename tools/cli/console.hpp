#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "stagesim/terminal.hpp"

namespace stagesim::cli {

/// Results go to `out`; progress, notes and errors to `error`.
enum class Stream : std::uint8_t { out, error };

/// Where a result goes while `output` is being written: `error` if that takes standard output.
Stream stream_beside(const std::optional<std::filesystem::path>& output);

/// Writes at once. Throws Error if standard output cannot take it.
void print(std::string_view text, Stream stream = Stream::out);

/// One line on standard error, after the program's name.
void note(std::string_view text);

bool is_terminal(Stream stream);

/// Has colour only on a terminal, and without NO_COLOR.
Palette palette_of(Stream stream = Stream::out);

}  // namespace stagesim::cli
