#pragma once

#include <cstdint>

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

/// Null unless there is a row at `position`, which is a Row or an id that counts up from 0.
template <class Rows, class Position>
auto* find_row(Rows& rows, Position position) {
    return index_of(position) < rows.size() ? &rows[index_of(position)] : nullptr;
}

}  // namespace stagesim::view
