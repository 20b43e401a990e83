#include "view/report/columns.hpp"

#include <cstdlib>
#include <string_view>

namespace stagesim::view {

void ColumnPacker::add(std::int64_t value) {
    const std::int64_t difference = value - std::exchange(previous_, value);
    if (difference != difference_) flush();
    difference_ = difference;
    ++repeats_;
}

std::string ColumnPacker::finish() && {
    flush();
    return std::move(text_);
}

// Bit 0 says that a count follows, and bit 1 that the difference is negative.
void ColumnPacker::flush() {
    if (repeats_ == 0) return;
    const auto size = static_cast<std::uint64_t>(std::abs(difference_));
    put(size << 2U | (difference_ < 0 ? 2U : 0U) | (repeats_ > 1 ? 1U : 0U));
    if (repeats_ > 1) put(repeats_);
    repeats_ = 0;
}

// Five bits a digit, lowest first. The sixth says that more follow.
void ColumnPacker::put(std::uint64_t number) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number /= 32) text_ += digits[32 + number % 32];
    text_ += digits[number];
}

}  // namespace stagesim::view
