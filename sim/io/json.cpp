#include "io/json.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace stagesim {

std::string json_string(std::string_view text) {
    const auto is_plain = [](char byte) {
        return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    };
    return std::ranges::all_of(text, is_plain) ? fmt::format("\"{}\"", text) : json_line(text);
}

std::string json_line(const OrderedJson& value) {
    return value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string json_document(const OrderedJson& value) {
    return value.dump(2, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace stagesim
