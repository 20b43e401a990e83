#include "experiment/grid_check.hpp"

#include <fmt/core.h>

#include "stagesim/error.hpp"
#include "stagesim/experiment/grid.hpp"
#include "stagesim/text.hpp"

namespace stagesim {

void GridCheck::add(const CsvReader& reader) {
    const RunRow& row = reader.row();
    const std::int64_t position = row.number - 1;
    if (position == 0) first_seed_ = row.seed;
    if (runs_ == 0 && row.seed == first_seed_) runs_ = position;
    const std::int64_t run = runs_ == 0 ? position : position % runs_;
    if (row.seed != first_seed_ + run || (runs_ > 0 && row.total % runs_ != 0)) {
        reader.refuse(fmt::format("seed {} is out of step with the rows before it", row.seed));
    }
    const auto point = [&](const auto& values) { return describe_point(*reader.keys(), values); };
    if (run > 0) {
        if (reader.values() == values_) return;
        reader.refuse(fmt::format("the row has {}, but its point has {} at {}; one was altered",
                                  point(reader.values()), point(values_), point_start_));
    }
    values_ = reader.values();
    point_start_ = reader.place();
    if (!points_.insert(values_).second) {
        reader.refuse(
            fmt::format("the point {} begins a second time; a row was altered", point(values_)));
    }
}

void GridCheck::finish(const std::vector<std::string>& keys) const {
    std::size_t combinations = 1;
    for (std::size_t key = 0; key < keys.size(); ++key) {
        std::set<std::string_view> values;
        for (const std::vector<std::string>& point : points_) values.insert(point[key]);
        combinations *= values.size();
        if (combinations <= points_.size()) continue;
        throw Error(
            fmt::format("the shards have {}, too few for each combination of the values in "
                        "the columns up to {}; some were altered",
                        count_of(std::ssize(points_), "point"), printable(keys[key])));
    }
}

}  // namespace stagesim
