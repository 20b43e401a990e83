#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace stagesim {

template <class Value>
inline constexpr bool is_list = false;
template <class Item>
inline constexpr bool is_list<std::vector<Item>> = true;

/// Whether an event's field is set. Traces leave out those that are not.
template <class Value>
bool applies(const Value& value) {
    if constexpr (is_list<Value> || std::is_same_v<Value, bool>) {
        return true;
    } else if constexpr (std::is_same_v<Value, std::string>) {
        return !value.empty();
    } else {
        return value >= Value{0};
    }
}

}  // namespace stagesim
