#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "stagesim/error.hpp"

namespace stagesim {

/// A key of an object, or an item of a list.
struct KeyStep {
    std::string label;  ///< The key; or the item's name, if it has one.
    std::optional<std::size_t> position;

    /// An item that is renamed is still the same item.
    bool operator==(const KeyStep& other) const {
        return position == other.position && (position || label == other.label);
    }
};

using KeyPath = std::vector<KeyStep>;

inline KeyStep item_step(std::size_t position, std::string_view name = {}) {
    return {std::string(name), position};
}

/// As `--set` takes it: "stages.stage3.parents.0".
std::string to_string(const KeyPath& path);

/// Bad input at a known key. A ScenarioDocument turns the path into a file, line and column.
class KeyError : public Error {
public:
    KeyError(KeyPath path, std::string cause);

    [[nodiscard]] const KeyPath& path() const { return path_; }
    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    KeyPath path_;
    std::string cause_;
};

/// Users' text for a message: printable, and cut if it is long.
std::string abridge(std::string_view text);
/// The same, in quotes.
std::string quote(std::string_view text);

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
    throw Error(fmt::format(cause, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse_key(std::string_view key, fmt::format_string<Args...> cause,
                             Args&&... args) {
    throw KeyError({{std::string(key)}}, fmt::format(cause, std::forward<Args>(args)...));
}

[[noreturn]] void rethrow_within(KeyStep step, const Error& error);

// A path is put together while its error travels outwards, so good input pays nothing for it.

template <class Action>
void within(std::string_view key, const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        rethrow_within({std::string(key)}, error);
    }
}

/// Calls `action(item, position)` for each item. An error names the item.
template <class Items, class Action>
void within_each(Items& items, const Action& action) {
    for (std::size_t position = 0; position < items.size(); ++position) {
        try {
            action(items[position], position);
        } catch (const Error& error) {
            if constexpr (requires { items[position].name; }) {
                rethrow_within(item_step(position, items[position].name), error);
            } else {
                rethrow_within(item_step(position), error);
            }
        }
    }
}

}  // namespace stagesim
