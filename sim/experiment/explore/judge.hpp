#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "stagesim/experiment/explore.hpp"

namespace stagesim {

/// How near a run came to each way of breaking: the most failed attempts of one stage, the most
/// attempts of one task, and its duration.
using Strain = std::array<std::int64_t, 3>;

struct Judgement {
    Breakage breakage = Breakage::none;
    std::string detail;
    Reason reason = Reason::none;  ///< Of a failure.
    Strain strain{};
    Reach reach;
    bool stopped = false;
};

/// Runs a scenario with invariants on, and says which of the options' goals it meets. The faults
/// from position `first_added` on are the search's.
Judgement judge(Scenario scenario, std::size_t first_added, const ExploreOptions& options,
                Observer* observer = nullptr);

/// Takes faults away, and makes the rest plainer, for as long as the run breaks in the same way.
Find shrink(Scenario scenario, std::size_t first_added, const ExploreOptions& options);

}  // namespace stagesim
