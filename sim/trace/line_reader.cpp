#include "trace/line_reader.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "stagesim/text.hpp"

namespace stagesim {

std::optional<std::string_view> LineReader::next() {
    while (true) {
        std::size_t length = std::string_view(buffer_.data() + start_, end_ - start_).find('\n');
        unterminated_ = length == std::string_view::npos;
        if (unterminated_) {
            if (refill()) continue;
            if (start_ == end_) return std::nullopt;
            length = end_ - start_;
        }
        const std::string_view line(buffer_.data() + start_, length);
        last_start_ = start_;
        start_ = std::min(start_ + length + 1, end_);
        ++number_;
        if (line.starts_with('{') || line.find_first_not_of(" \t\r") != line.npos) return line;
    }
}

void LineReader::put_back() {
    start_ = last_start_;
    --number_;
}

bool LineReader::refill() {
    constexpr std::size_t block_bytes = 1 << 16;
    const std::size_t held = end_ - start_;
    if (held >= max_file_bytes) {
        throw Error(fmt::format("{}:{}: the line is longer than the limit of {} MiB",
                                printable(path().string()), number_ + 1, max_file_bytes >> 20));
    }
    std::memmove(buffer_.data(), buffer_.data() + start_, held);
    const std::size_t wanted = std::max(block_bytes, std::min(held, max_file_bytes - held));
    buffer_.resize(std::max(buffer_.size(), held + wanted + padding));
    start_ = 0;
    end_ = held + file_.read({buffer_.data() + held, wanted});
    return end_ > held;
}

}  // namespace stagesim
