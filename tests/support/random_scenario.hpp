#pragma once

#include <cstdint>

#include "stagesim/scenario.hpp"

namespace stagesim::test {

/// A small valid scenario with a random graph, jobs, cluster and settings, and up to that many
/// faults. Each feature is switched off for most seeds, so that it does not mask the others.
Scenario random_scenario(std::uint64_t seed, int max_faults);

}  // namespace stagesim::test
