#include "eventlog/read/byte_source.hpp"

#include <algorithm>
#include <cstring>

namespace stagesim::eventlog {

std::string_view BufferedSource::peek(std::size_t count) {
    constexpr std::size_t usual_size = 128U << 10U;
    if (end_ - begin_ < count) {
        buffer_.resize(std::max({buffer_.size(), count, usual_size}));
        std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        end_ -= std::exchange(begin_, 0);
        while (end_ < count) {
            const std::size_t got = source_(std::span(buffer_).subspan(end_));
            if (got == 0) break;
            end_ += got;
        }
    }
    return {buffer_.data() + begin_, end_ - begin_};
}

void BufferedSource::take(std::size_t count) {
    begin_ += count;
    offset_ += count;
}

ByteSource source_of(std::string_view bytes) {
    return [bytes](std::span<char> buffer) mutable {
        const std::size_t count = bytes.copy(buffer.data(), buffer.size());
        bytes.remove_prefix(count);
        return count;
    };
}

}  // namespace stagesim::eventlog
