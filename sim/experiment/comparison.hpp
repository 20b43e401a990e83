#pragma once

#include <vector>

#include "stagesim/experiment/advise.hpp"

namespace stagesim {

/// What a comparison needs of one run.
struct Sample {
    bool succeeded = false;
    bool in_time = false;  ///< It succeeded, and met the deadline if there is one.
    Duration duration{};
    double cost = 0;
};

/// Both hold the same seeds, in the same order.
Comparison compare(const std::vector<Sample>& before, const std::vector<Sample>& after);

/// `helps`, `harms` or `within_noise`. Of success, duration and cost, the first that changes
/// beyond noise decides, unless success leans clearly the other way.
Verdict verdict_of(const Comparison& comparison);

}  // namespace stagesim
