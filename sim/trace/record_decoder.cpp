#include "trace/record_decoder.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "events/field_traits.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

using simdjson::dom::element;

template <class Wanted>
Wanted as(element json, const char* wanted) {
    Wanted value{};
    if (json.get(value) != simdjson::SUCCESS) throw Error(fmt::format("must be {}", wanted));
    return value;
}

template <class Names>
[[noreturn]] void refuse_name(std::string_view noun, std::string_view name, const Names& names) {
    throw Error(fmt::format("unknown {} \"{}\"{}", noun, printable(name), suggestion(name, names)));
}

template <class Value>
Value known(std::optional<Value> value, const char* wanted) {
    if (!value) throw Error(fmt::format("must be {}", wanted));
    return *value;
}

template <class Value>
void read(element json, Value& value, const RecordDecoder& decoder) {
    if constexpr (is_list<Value>) {
        for (const element item : as<simdjson::dom::array>(json, "a list")) {
            read(item, value.emplace_back(), decoder);
        }
    } else if constexpr (std::is_same_v<Value, bool>) {
        value = as<bool>(json, "true or false");
    } else if constexpr (std::is_same_v<Value, std::string>) {
        value = as<std::string_view>(json, "a string");
    } else if constexpr (std::is_same_v<Value, NodeId>) {
        value = decoder.stage_named(as<std::string_view>(json, "a name"));
    } else if constexpr (std::is_same_v<Value, ExecutorId>) {
        constexpr const char* wanted = R"(an executor such as "0", or "driver")";
        value = known(executor_named(as<std::string_view>(json, wanted)), wanted);
    } else if constexpr (std::is_same_v<Value, HostId>) {
        constexpr const char* wanted = R"(a host such as "host0")";
        value = known(host_named(as<std::string_view>(json, wanted)), wanted);
    } else if constexpr (Named<Value>) {
        const auto name = as<std::string_view>(json, "a name");
        const std::optional<Value> found = named<Value>(name);
        if (!found) refuse_name("value", name, names_of<Value>);
        value = *found;
    } else {
        const auto count = as<std::int64_t>(json, "a whole number");
        if (count < 0 || (sizeof(Value) == 4 && count > INT32_MAX)) {
            throw Error(fmt::format("{} is out of range", count));
        }
        value = static_cast<Value>(count);
    }
}

/// A field of any type, so that the work is compiled per field type and not per event.
struct Slot {
    std::string_view name;
    void* value;
    void (*read)(element, void*, const RecordDecoder&);
};

class Slots {
public:
    template <class Value>
    void add(std::string_view name, Value& value) {
        slots_[count_++] = {name, &value, [](element json, void* to, const RecordDecoder& decoder) {
                                read(json, *static_cast<Value*>(to), decoder);
                            }};
    }

    /// Keys mostly come in the order of the slots, so the search goes on from the last one.
    const Slot& take(std::string_view name) {
        for (std::size_t tried = 0; tried < count_; ++tried) {
            const std::size_t position = next_;
            next_ = next_ + 1 == count_ ? 0 : next_ + 1;
            if (slots_[position].name != name) continue;
            if (taken_[position]) throw Error(fmt::format("\"{}\" is given twice", name));
            taken_[position] = true;
            return slots_[position];
        }
        std::vector<std::string_view> names(count_);
        std::transform(slots_.begin(), slots_.begin() + count_, names.begin(),
                       [](const Slot& slot) { return slot.name; });
        refuse_name("field", name, names);
    }

    static constexpr std::size_t capacity = 16;

private:
    std::array<Slot, capacity> slots_;
    std::bitset<capacity> taken_;
    std::size_t count_ = 0;
    std::size_t next_ = 0;
};

/// Puts a blank event of one type into the record, and lists its fields.
using Prepare = void (*)(Event&, Slots&);

template <class Type>
void prepare(Event& event, Slots& slots) {
    static_assert(field_count<Type> + 2 <= Slots::capacity);
    for_each_field(event.emplace<Type>(),
                   [&](std::string_view name, auto& value) { slots.add(name, value); });
}

template <class... Types>
std::unordered_map<std::string_view, Prepare> preparers(const std::variant<Types...>*) {
    return {{Types::event, prepare<Types>}...};
}

Prepare preparer_for(simdjson::dom::object json) {
    static const auto by_name = preparers(static_cast<Event*>(nullptr));
    std::string_view name;
    if (json["event"].get(name) != simdjson::SUCCESS) throw Error("the line names no \"event\"");
    if (const auto found = by_name.find(name); found != by_name.end()) return found->second;
    std::vector<std::string_view> names;
    for (std::size_t type = 0; type < event_type_count; ++type) names.push_back(event_name(type));
    refuse_name("event", name, names);
}

}  // namespace

RecordDecoder::RecordDecoder(StageNames stages) : stages_(std::move(stages)) {
    for (std::size_t i = 0; i < stages_.size(); ++i) stage_ids_[stages_[i]] = id_at<NodeId>(i);
}

NodeId RecordDecoder::stage_named(std::string_view name) const {
    const auto found = stage_ids_.find(name);
    if (found == stage_ids_.end()) refuse_name("stage", name, stages_);
    return found->second;
}

void RecordDecoder::decode(simdjson::dom::object json, Record& record) const {
    Duration t{-1};
    record.cause = EventId::none;
    Slots slots;
    slots.add("t", t);
    preparer_for(json)(record.event, slots);
    slots.add("cause", record.cause);
    for (const simdjson::dom::key_value_pair member : json) {
        if (member.key == "event") continue;
        const Slot& slot = slots.take(member.key);
        try {
            slot.read(member.value, slot.value, *this);
        } catch (const Error& error) {
            throw Error(fmt::format("\"{}\": {}", slot.name, error.what()));
        }
    }
    if (!applies(t)) throw Error("the line has no \"t\"");
    // A run is cut off at max_duration; twice that still overflows nothing that is made from it.
    if (t > 2 * max_duration) throw Error(fmt::format("\"t\": {} is out of range", t.count()));
    record.t = Instant{t};
}

}  // namespace stagesim
