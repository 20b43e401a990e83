#pragma once

#include <charconv>
#include <string_view>

namespace stagesim {

/// Whether all of `text` is a number, which is then stored in `value`.
template <class Number, class... Base>
bool parse_number(std::string_view text, Number& value, Base... base) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value, base...);
    return error == std::errc{} && stop == end;
}

}  // namespace stagesim
