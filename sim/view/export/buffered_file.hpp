#pragma once

#include <utility>

#include <fmt/format.h>

#include "stagesim/files.hpp"

namespace stagesim::view {

/// An OutputFile for a great many small pieces.
class BufferedFile {
public:
    explicit BufferedFile(const std::filesystem::path& path) : file_(path) {}

    template <class... Values>
    void print(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
        if (buffer_.size() >= capacity) flush();
    }

    void commit() {
        flush();
        file_.commit();
    }

private:
    static constexpr std::size_t capacity = 1U << 16U;

    void flush() {
        file_.write({buffer_.data(), buffer_.size()});
        buffer_.clear();
    }

    OutputFile file_;
    fmt::memory_buffer buffer_;
};

}  // namespace stagesim::view
