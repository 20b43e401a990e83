#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace stagesim::eventlog {

/// Fills the front of a buffer and returns how much of it; 0 at the end. Throws Error.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// Lets a decoder look at bytes before it takes them.
class BufferedSource {
public:
    explicit BufferedSource(ByteSource source) : source_(std::move(source)) {}

    /// The bytes not yet taken: at least `count` of them, unless the source ends first.
    std::string_view peek(std::size_t count = 1);
    void take(std::size_t count);
    /// How many bytes have been taken.
    [[nodiscard]] std::size_t offset() const { return offset_; }

private:
    ByteSource source_;
    std::vector<char> buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::size_t offset_ = 0;
};

/// `bytes` must outlive the result.
ByteSource source_of(std::string_view bytes);

}  // namespace stagesim::eventlog
