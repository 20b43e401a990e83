#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "stagesim/ids.hpp"
#include "stagesim/time.hpp"

namespace stagesim::view {

/// A position in one of a run's tables.
using Row = std::int32_t;
inline constexpr Row no_row = -1;

/// The time of something that has not happened.
inline constexpr Instant never = Instant::max();

constexpr std::int64_t micros(Instant t) {
    return t.time_since_epoch().count();
}

template <class Rows>
Row row_count(const Rows& rows) {
    return static_cast<Row>(rows.size());
}

/// Items in order of arrival, found by their `id`. A simulation counts ids up from 0, which needs
/// no index; a trace that was edited can hold any.
template <class Item>
class Table {
public:
    using Id = decltype(Item::id);

    Item& add(Item item) {
        if (number(item.id) != size()) displaced_[item.id] = size();
        return items_.emplace_back(std::move(item));
    }

    [[nodiscard]] Row row_of(Id id) const {
        const std::size_t natural = index_of(id);
        if (natural < items_.size() && items_[natural].id == id) return static_cast<Row>(natural);
        const auto found = displaced_.find(id);
        return found == displaced_.end() ? no_row : found->second;
    }

    [[nodiscard]] const Item* find(Id id) const {
        const Row row = row_of(id);
        return row == no_row ? nullptr : &items_[row];
    }

    Item* find(Id id) {
        const Row row = row_of(id);
        return row == no_row ? nullptr : &items_[row];
    }

    const Item& operator[](Row row) const { return items_[row]; }
    Item& operator[](Row row) { return items_[row]; }
    [[nodiscard]] Row size() const { return row_count(items_); }
    [[nodiscard]] auto begin() const { return items_.begin(); }
    [[nodiscard]] auto end() const { return items_.end(); }

private:
    std::vector<Item> items_;
    std::unordered_map<Id, Row> displaced_;
};

}  // namespace stagesim::view
