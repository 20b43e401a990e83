#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "stagesim/events.hpp"

namespace stagesim {

/// A field's value as a trace spells it.
using FieldValue = std::variant<bool, std::int64_t, std::string, std::vector<std::int64_t>,
                                std::vector<std::string>>;

/// The fields that apply to an event, in their order.
std::vector<std::pair<std::string_view, FieldValue>> fields_of(const Event& event,
                                                               const StageNames& stages);

/// Events of one type whose listed fields have these values. A single value matches a list that
/// holds it.
struct EventPattern {
    std::string event;
    std::map<std::string, FieldValue> fields;
    bool operator==(const EventPattern&) const = default;
};

class EventMatcher {
public:
    /// Throws Error, with the nearest valid name, for an unknown event, field or value.
    EventMatcher(const EventPattern& pattern, const StageNames& stages);

    [[nodiscard]] std::size_t type() const { return wanted_.index(); }
    [[nodiscard]] bool matches(const Event& event) const;

private:
    Event wanted_;
    // One bit per field.
    std::uint32_t equal_ = 0;
    std::uint32_t member_ = 0;
};

}  // namespace stagesim
