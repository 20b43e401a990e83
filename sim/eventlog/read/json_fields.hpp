#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <simdjson.h>

#include "eventlog/application.hpp"
#include "stagesim/error.hpp"

namespace stagesim::eventlog {

/// A JSON object of an event. Which fields exist depends on Spark's version, so most may be absent
/// or null; one of the wrong type throws Error.
class Fields {
public:
    Fields() = default;
    explicit Fields(simdjson::dom::object object) : object_(object) {}

    explicit operator bool() const { return object_.has_value(); }

    template <class Value>
    [[nodiscard]] std::optional<Value> find(std::string_view key) const {
        simdjson::dom::element element;
        if (!object_ || object_->at_key(key).get(element) != simdjson::SUCCESS) return std::nullopt;
        if (element.is_null()) return std::nullopt;
        return as<Value>(element, key);
    }

    [[nodiscard]] Fields object(std::string_view key) const {
        const auto found = find<simdjson::dom::object>(key);
        return found ? Fields(*found) : Fields();
    }
    [[nodiscard]] std::string_view text(std::string_view key) const {
        return find<std::string_view>(key).value_or("");
    }
    [[nodiscard]] bool flag(std::string_view key) const { return find<bool>(key).value_or(false); }

    /// Spark writes 0 or -1 for a moment that has not come.
    [[nodiscard]] std::optional<LogMillis> moment(std::string_view key) const {
        constexpr LogMillis latest = 100'000'000'000'000;
        const auto value = find<std::int64_t>(key);
        if (value > latest) throw Error(fmt::format("\"{}\" is out of range", key));
        return value >= 0 ? value : std::nullopt;
    }

    /// A measurement, kept in a range in which sums cannot overflow.
    [[nodiscard]] std::int64_t bytes(std::string_view key) const {
        return std::clamp<std::int64_t>(find<std::int64_t>(key).value_or(0), 0, 1LL << 40);
    }
    [[nodiscard]] std::int32_t amount(std::string_view key) const {
        return static_cast<std::int32_t>(std::min<std::int64_t>(bytes(key), INT32_MAX));
    }

    [[nodiscard]] std::int32_t id(std::string_view key) const {
        return narrow(required(find<std::int64_t>(key), key), key);
    }
    [[nodiscard]] std::optional<std::vector<std::int32_t>> ids(std::string_view key) const {
        const auto list = find<simdjson::dom::array>(key);
        if (!list) return std::nullopt;
        std::vector<std::int32_t> ids;
        for (const auto item : *list) ids.push_back(narrow(as<std::int64_t>(item, key), key));
        return ids;
    }

    template <class Visit>
    void for_each_object(std::string_view key, Visit visit) const {
        const auto list = find<simdjson::dom::array>(key);
        if (!list) return;
        for (const auto item : *list) visit(Fields(as<simdjson::dom::object>(item, key)));
    }

    template <class Value>
    static Value required(std::optional<Value> value, std::string_view key) {
        if (!value) throw Error(fmt::format("\"{}\" is missing", key));
        return *value;
    }

private:
    template <class Value>
    static Value as(simdjson::dom::element element, std::string_view key) {
        Value value{};
        if (element.get(value) != simdjson::SUCCESS) {
            throw Error(fmt::format("\"{}\" has a value of the wrong type", key));
        }
        return value;
    }

    static std::int32_t narrow(std::int64_t value, std::string_view key) {
        if (value < 0 || value >= INT32_MAX) {
            throw Error(fmt::format("\"{}\" is out of range", key));
        }
        return static_cast<std::int32_t>(value);
    }

    std::optional<simdjson::dom::object> object_;
};

}  // namespace stagesim::eventlog
