#include <array>
#include <charconv>

#include "stagesim/events.hpp"

namespace stagesim {
namespace {

constexpr std::string_view driver_name = "driver";
constexpr std::string_view host_prefix = "host";

template <class Id>
std::optional<Id> parse_id(std::string_view digits) {
    std::int32_t value = -1;
    const char* end = digits.data() + digits.size();
    const bool whole = std::from_chars(digits.data(), end, value).ptr == end;
    if (!whole || value < 0 || value == number(ExecutorId::driver)) return std::nullopt;
    return Id{value};
}

struct EventType {
    std::string_view name;
    Event (*make)();
};

template <class... Types>
constexpr std::array<EventType, sizeof...(Types)> list_types(const std::variant<Types...>*) {
    return {EventType{Types::event, [] { return Event{std::in_place_type<Types>}; }}...};
}

constexpr auto all_types = list_types(static_cast<Event*>(nullptr));

}  // namespace

std::string name_of(ExecutorId executor) {
    return executor == ExecutorId::driver ? std::string(driver_name)
                                          : std::to_string(number(executor));
}

std::string name_of(HostId host) {
    return std::string(host_prefix) + std::to_string(number(host));
}

std::optional<ExecutorId> executor_named(std::string_view name) {
    return name == driver_name ? ExecutorId::driver : parse_id<ExecutorId>(name);
}

std::optional<HostId> host_named(std::string_view name) {
    if (!name.starts_with(host_prefix)) return std::nullopt;
    return parse_id<HostId>(name.substr(host_prefix.size()));
}

std::string_view event_name(std::size_t type) {
    return all_types[type].name;
}

std::optional<Event> event_named(std::string_view name) {
    for (const EventType& type : all_types) {
        if (type.name == name) return type.make();
    }
    return std::nullopt;
}

}  // namespace stagesim
