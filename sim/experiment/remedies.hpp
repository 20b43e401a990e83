#pragma once

#include <string>
#include <vector>

#include "stagesim/scenario.hpp"

namespace stagesim {

/// One of the usual remedies, as it stands for one scenario.
struct Remedy {
    std::string name;
    Conf conf;             ///< The settings that it would change. Empty if it is already on.
    std::string obstacle;  ///< Why it cannot apply, if so.
    std::string caveat;

    [[nodiscard]] bool is_open() const { return !conf.empty() && obstacle.empty(); }
};

/// The same remedies in the same order for every scenario.
std::vector<Remedy> remedies_for(const Scenario& scenario);

Scenario with_conf(Scenario scenario, const Conf& conf);

}  // namespace stagesim
