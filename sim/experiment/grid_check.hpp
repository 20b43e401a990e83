#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "experiment/csv.hpp"

namespace stagesim {

/// Finds rows whose seed or key cells were altered. In a whole sweep every point has the same
/// seeds, in order, and the points are each combination of the keys' values, once.
class GridCheck {
public:
    /// Takes the rows in their order. Throws Error, naming the row's file and line.
    void add(const CsvReader& reader);
    /// Throws Error if the points do not make up a grid.
    void finish(const std::vector<std::string>& keys) const;

private:
    std::uint64_t first_seed_ = 0;
    std::int64_t runs_ = 0;  // At each point; 0 until the first is over.
    std::vector<std::string> values_;
    std::string point_start_;
    std::set<std::vector<std::string>> points_;
};

}  // namespace stagesim
