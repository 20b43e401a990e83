#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "experiment/row.hpp"
#include "stagesim/experiment/sweep_result.hpp"

namespace stagesim {

/// A figure as a sweep estimates it.
struct Reading {
    double value = 0;
    std::string remark;  ///< Its interval, and which runs it is of.
};

/// Something that a requirement can bound.
struct Figure {
    enum class Unit : std::uint8_t { outcome, time, share, amount };

    std::string_view name;
    Unit unit = Unit::amount;
    /// Null for a figure of many runs. Unset if the run has none.
    std::optional<double> (*of_run)(const RunRow&) = nullptr;
    /// Null if a sweep holds each of its runs to the rule. Unset if the point has none.
    std::optional<Reading> (*of_point)(const PointResult&) = nullptr;
    /// A run that fails early would look good by it.
    bool flatters_failure = false;
    /// A rule on it says how runs may end.
    bool judges_outcome = false;

    [[nodiscard]] std::string spell(double value) const;
};

/// Throws Error for an unknown name.
const Figure& figure_named(std::string_view name);

}  // namespace stagesim
