#include "stagesim/pattern.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "events/field_traits.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

template <class Value>
constexpr bool is_party = std::is_same_v<Value, ExecutorId> || std::is_same_v<Value, HostId>;

template <class Value>
auto spell(const Value& value, const StageNames& stages) {
    if constexpr (is_list<Value>) {
        std::vector<decltype(spell(value[0], stages))> items;
        items.reserve(value.size());
        for (const auto& item : value) items.push_back(spell(item, stages));
        return items;
    } else if constexpr (std::is_same_v<Value, bool> || std::is_same_v<Value, std::string>) {
        return value;
    } else if constexpr (std::is_same_v<Value, NodeId>) {
        return stages[index_of(value)];
    } else if constexpr (is_party<Value> || Named<Value>) {
        return std::string(name_of(value));
    } else if constexpr (std::is_same_v<Value, Duration>) {
        return value.count();
    } else {
        return static_cast<std::int64_t>(value);
    }
}

/// Turns a pattern's value into the field's own type.
class ValueReader {
public:
    ValueReader(std::string_view field, const StageNames& stages)
        : field_(field), stages_(stages) {}

    template <class Value>
    void read(const FieldValue& given, Value& value) const {
        if constexpr (is_list<Value>) {
            const auto append = [&](const FieldValue& item) { read(item, value.emplace_back()); };
            if (const auto* numbers = std::get_if<std::vector<std::int64_t>>(&given)) {
                std::ranges::for_each(*numbers, append);
            } else if (const auto* names = std::get_if<std::vector<std::string>>(&given)) {
                std::ranges::for_each(*names, append);
            } else {
                append(given);
            }
        } else if constexpr (std::is_same_v<Value, bool>) {
            value = as<bool>(given, "true or false");
        } else if constexpr (std::is_same_v<Value, std::string>) {
            value = as<std::string>(given, "a string");
        } else if constexpr (std::is_same_v<Value, NodeId>) {
            value = id_at<NodeId>(position(given, stages_, "stage"));
        } else if constexpr (Named<Value>) {
            value = id_at<Value>(position(given, names_of<Value>, "value"));
        } else if constexpr (std::is_same_v<Value, ExecutorId>) {
            const auto* id = std::get_if<std::int64_t>(&given);
            const std::string name = id ? std::to_string(*id) : as<std::string>(given, "a name");
            value = known(executor_named(name), R"(an executor such as "0", or "driver")");
        } else if constexpr (std::is_same_v<Value, HostId>) {
            value =
                known(host_named(as<std::string>(given, "a name")), R"(a host such as "host0")");
        } else {
            const auto count = as<std::int64_t>(given, "a whole number");
            if (count < 0 || (sizeof(Value) == 4 && count > INT32_MAX)) refuse("in range");
            value = static_cast<Value>(count);
        }
    }

private:
    [[noreturn]] void refuse(std::string_view wanted) const {
        throw Error(fmt::format("\"{}\" must be {}", field_, wanted));
    }

    template <class Wanted>
    Wanted as(const FieldValue& given, std::string_view wanted) const {
        if (!std::holds_alternative<Wanted>(given)) refuse(wanted);
        return std::get<Wanted>(given);
    }

    template <class Id>
    Id known(std::optional<Id> id, std::string_view wanted) const {
        if (!id) refuse(wanted);
        return *id;
    }

    template <class Names>
    std::size_t position(const FieldValue& given, const Names& names, std::string_view noun) const {
        const auto name = as<std::string>(given, "a name");
        const auto found = std::ranges::find(names, name);
        if (found != names.end()) return found - names.begin();
        throw Error(fmt::format(R"(unknown {} "{}" for "{}"{})", noun, printable(name), field_,
                                suggestion(name, names)));
    }

    std::string_view field_;
    const StageNames& stages_;
};

Event blank_event(const std::string& name) {
    if (std::optional<Event> event = event_named(name)) return *event;
    std::vector<std::string_view> names;
    for (std::size_t type = 0; type < event_type_count; ++type) names.push_back(event_name(type));
    throw Error(fmt::format("unknown event \"{}\"{}", printable(name), suggestion(name, names)));
}

std::size_t field_position(std::span<const std::string_view> names, const EventPattern& pattern,
                           const std::string& field) {
    const auto found = std::ranges::find(names, field);
    if (found != names.end()) return found - names.begin();
    const std::string nearest = suggestion(field, names);
    throw Error(fmt::format(
        "{} has no field \"{}\"{}", pattern.event, printable(field),
        nearest.empty() ? fmt::format("; it has {}", fmt::join(names, ", ")) : nearest));
}

template <class Value>
bool agrees(const Value& actual, const Value& wanted, bool equal, bool member) {
    if constexpr (is_list<Value>) {
        if (member) return std::ranges::find(actual, wanted[0]) != actual.end();
    }
    return !equal || actual == wanted;
}

template <class Type, std::size_t... Fields>
bool fields_agree(const Type& actual, const Type& wanted, [[maybe_unused]] std::uint32_t equal,
                  [[maybe_unused]] std::uint32_t member, std::index_sequence<Fields...>) {
    return (agrees(std::get<Fields>(actual.fields()), std::get<Fields>(wanted.fields()),
                   (equal >> Fields & 1) != 0, (member >> Fields & 1) != 0) &&
            ...);
}

/// A field of any type, so that the code above is compiled per field type and not per event.
struct FieldSlot {
    void* value;
    bool is_list;
    void (*read)(const ValueReader&, const FieldValue&, void*);
};

template <class Value>
FieldSlot slot_of(Value& value) {
    return {&value, is_list<Value>,
            [](const ValueReader& reader, const FieldValue& given, void* to) {
                reader.read(given, *static_cast<Value*>(to));
            }};
}

using Fields = std::vector<std::pair<std::string_view, FieldValue>>;

template <class Value>
[[gnu::noinline]] void append(Fields& fields, std::string_view name, const Value& value,
                              const StageNames& stages) {
    if (applies(value)) fields.emplace_back(name, spell(value, stages));
}

}  // namespace

Fields fields_of(const Event& event, const StageNames& stages) {
    Fields fields;
    const auto add = [&](std::string_view name, const auto& value) {
        append(fields, name, value, stages);
    };
    std::visit([&](const auto& typed) { for_each_field(typed, add); }, event);
    return fields;
}

EventMatcher::EventMatcher(const EventPattern& pattern, const StageNames& stages)
    : wanted_(blank_event(pattern.event)) {
    std::array<FieldSlot, std::numeric_limits<decltype(equal_)>::digits> slots{};
    const auto names = std::visit(
        [&]<class Type>(Type& event) -> std::span<const std::string_view> {
            FieldSlot* slot = slots.data();
            for_each_field(event, [&](std::string_view, auto& value) { *slot++ = slot_of(value); });
            return field_names<Type>;
        },
        wanted_);
    for (const auto& [field, given] : pattern.fields) {
        const std::size_t position = field_position(names, pattern, field);
        const FieldSlot& slot = slots[position];
        slot.read(ValueReader(field, stages), given, slot.value);
        const bool given_list = std::holds_alternative<std::vector<std::int64_t>>(given) ||
                                std::holds_alternative<std::vector<std::string>>(given);
        (slot.is_list && !given_list ? member_ : equal_) |= 1U << position;
    }
}

bool EventMatcher::matches(const Event& event) const {
    if (event.index() != wanted_.index()) return false;
    return std::visit(
        [&]<class Type>(const Type& actual) {
            return fields_agree(actual, std::get<Type>(wanted_), equal_, member_,
                                std::make_index_sequence<field_count<Type>>{});
        },
        event);
}

}  // namespace stagesim
