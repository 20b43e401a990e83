#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "stagesim/ids.hpp"
#include "stagesim/time.hpp"
#include "stagesim/vocabulary.hpp"

/// Lists an event's fields, once, for writing, reading, matching and hashing. A field that does
/// not apply is negative (`none` is) or an empty string, and traces leave it out.
#define STAGESIM_FIELDS(...)                                    \
    static constexpr std::string_view field_list{#__VA_ARGS__}; \
    auto fields() {                                             \
        return std::tie(__VA_ARGS__);                           \
    }                                                           \
    auto fields() const {                                       \
        return std::tie(__VA_ARGS__);                           \
    }

namespace stagesim {

template <class Type>
inline constexpr std::size_t field_count =
    std::tuple_size_v<decltype(std::declval<const Type&>().fields())>;

template <class Type>
inline constexpr auto field_names = [] {
    std::array<std::string_view, field_count<Type>> names{};
    std::size_t start = 0;
    for (std::string_view& name : names) {
        std::size_t end = start;
        while (end < Type::field_list.size() && Type::field_list[end] != ',') ++end;
        name = Type::field_list.substr(start, end - start);
        start = end + 2;
    }
    return names;
}();

/// Calls `visit(name, value)` for each field, in order.
template <class Type, class Visitor>
void for_each_field(Type& event, Visitor&& visit) {
    std::apply(
        [&](auto&... values) {
            [[maybe_unused]] std::size_t position = 0;
            (visit(field_names<std::remove_const_t<Type>>[position++], values), ...);
        },
        event.fields());
}

}  // namespace stagesim
