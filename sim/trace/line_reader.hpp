#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stagesim/files.hpp"

namespace stagesim {

/// Splits a file into lines, holding no more of it than the longest one.
class LineReader {
public:
    /// This many bytes after each line can be read, as simdjson needs.
    static constexpr std::size_t padding = 128;

    explicit LineReader(InputFile file) : file_(std::move(file)) {}

    /// The next line that is not blank, until the next call. Throws Error for an absurd length.
    std::optional<std::string_view> next();
    /// Makes next() give the same line once more.
    void put_back();

    /// Of the last line, from 1.
    [[nodiscard]] std::int64_t number() const { return number_; }
    /// Whether the file stopped in the last line, before a line end.
    [[nodiscard]] bool unterminated() const { return unterminated_; }
    [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }

private:
    bool refill();

    InputFile file_;
    std::string buffer_;
    std::size_t last_start_ = 0;
    std::size_t start_ = 0;
    std::size_t end_ = 0;
    std::int64_t number_ = 0;
    bool unterminated_ = false;
};

}  // namespace stagesim
