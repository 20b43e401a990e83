#pragma once

#include <string>
#include <vector>

#include "view/run/timeline.hpp"

namespace stagesim::view {

/// A stretch of the critical path: tasks of one stage attempt back to back, or a wait.
struct Leg {
    Instant from;
    Instant to;
    Row attempt = no_row;  ///< None for a wait.
    std::int32_t tasks = 0;
    Row last_task = no_row;
    bool wasted = false;
    Wait wait = Wait::driver;

    [[nodiscard]] Duration duration() const { return to - from; }
};

/// The chain of tasks and waits that decided when the run ended. Its legs are in order and cover
/// the time from the first job's submission to the end, with no gap.
struct CriticalPath {
    std::vector<Leg> legs;
    std::vector<Row> tasks;  ///< Ascending.
};

CriticalPath find_critical_path(const Timeline& timeline, const Scenario& scenario);

/// The `count` longest legs, in their order along the path.
std::vector<Leg> longest_legs(const CriticalPath& path, std::size_t count);

/// None for a wait.
inline NodeId stage_of(const Leg& leg, const Timeline& timeline) {
    return leg.attempt == no_row ? NodeId::none : timeline.attempts[leg.attempt].stage;
}

std::string describe(const Leg& leg, const Timeline& timeline, const StageNames& stages);

}  // namespace stagesim::view
