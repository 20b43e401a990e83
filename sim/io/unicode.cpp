#include <algorithm>

#include <fmt/core.h>
#include <utf8proc.h>

#include "stagesim/text.hpp"

namespace stagesim {
namespace {

struct Character {
    std::string_view bytes;
    utf8proc_int32_t code = -1;  ///< Negative for a byte that is not UTF-8.
};

Character take_character(std::string_view& text) {
    Character character;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character.code);
    character.bytes = text.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    text.remove_prefix(character.bytes.size());
    return character;
}

/// Whether a terminal would obey it, or let it reorder the text around it.
bool is_control(utf8proc_int32_t code) {
    constexpr utf8proc_int32_t arabic_letter_mark = 0x61c;
    constexpr utf8proc_int32_t left_to_right_mark = 0x200e;
    constexpr utf8proc_int32_t right_to_left_mark = 0x200f;
    const utf8proc_property_t& property = *utf8proc_get_property(code);
    switch (property.bidi_class) {
        case UTF8PROC_BIDI_CLASS_LRE:
        case UTF8PROC_BIDI_CLASS_RLE:
        case UTF8PROC_BIDI_CLASS_LRO:
        case UTF8PROC_BIDI_CLASS_RLO:
        case UTF8PROC_BIDI_CLASS_PDF:
        case UTF8PROC_BIDI_CLASS_LRI:
        case UTF8PROC_BIDI_CLASS_RLI:
        case UTF8PROC_BIDI_CLASS_FSI:
        case UTF8PROC_BIDI_CLASS_PDI:
            return true;
        default:
            return property.category == UTF8PROC_CATEGORY_CC ||
                   property.category == UTF8PROC_CATEGORY_ZL ||
                   property.category == UTF8PROC_CATEGORY_ZP || code == arabic_letter_mark ||
                   code == left_to_right_mark || code == right_to_left_mark;
    }
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const auto [bytes, code] = take_character(text);
        if (code >= 0 && !is_control(code)) {
            safe += bytes;
        } else if (code == '\n') {
            safe += "\\n";
        } else if (bytes.size() == 1) {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
        } else {
            safe += fmt::format("\\u{:04x}", code);
        }
    }
    return safe;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const utf8proc_int32_t code = take_character(text).code;
        width += code < 0 ? 1 : utf8proc_charwidth(code);
    }
    return width;
}

std::string_view without_bom(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace stagesim
