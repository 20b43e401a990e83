#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/read/byte_source.hpp"

namespace stagesim {

/// Splits text into lines, without their leading blanks and byte order marks, and passes over the
/// blank ones. A line is a view into the source's buffer, valid until the next call.
class LineReader {
public:
    explicit LineReader(ByteSource& source) : source_(source) {}

    /// Moves to the next line, and returns all of it. Throws Error for an absurd length.
    std::optional<std::string_view> next();
    /// Makes the next move stay on the line that next() has just given.
    void put_back() { put_back_ = true; }

    /// Moves to the next line, and returns no more of a long one than its first 64 KiB or so. Then
    /// one that is of no use, such as a query plan of a hundred megabytes, is never held.
    std::optional<std::string_view> next_head();
    /// All of the line whose head was given.
    std::string_view whole();
    /// Passes over that line, and returns its last character that is not blank.
    char skip();

    /// Of the current line, from 1.
    [[nodiscard]] std::int64_t number() const { return number_; }
    /// Whether the text stops in the current line, before a line end.
    [[nodiscard]] bool unterminated() const { return ending_ == Ending::end_of_text; }

private:
    enum class Ending : std::uint8_t { not_seen, line_feed, end_of_text };

    void look(std::size_t count);
    void take_line();

    ByteSource& source_;
    std::string_view line_;  // Not yet taken from the source.
    Ending ending_ = Ending::end_of_text;
    std::int64_t number_ = 0;
    bool put_back_ = false;
};

/// The head of the line that a LineReader would give first. It stays unread.
std::string_view first_line(ByteSource& source);

}  // namespace stagesim
