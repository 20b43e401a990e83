#pragma once

#include <cstdint>
#include <vector>

#include "experiment/explore/timeline.hpp"
#include "stagesim/fault.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

/// Positions in the forms, in the timeline's targets of that form's kind, and in its moments.
struct Placement {
    std::size_t form = 0;
    std::size_t target = 0;
    std::size_t moment = 0;
};

/// The faults that a search may add: each form of each kind, on each target, at each moment.
class FaultSpace {
public:
    FaultSpace(const std::vector<FaultKind>& kinds, StageNames stages);

    /// Those that a timeline must hold.
    [[nodiscard]] TargetKinds target_kinds() const;

    [[nodiscard]] std::int64_t count(const Timeline& timeline) const;
    /// Those that are easiest to understand come first.
    [[nodiscard]] std::vector<Placement> all(const Timeline& timeline) const;
    [[nodiscard]] Fault fault_at(const Timeline& timeline, Placement placement) const;

    /// Also varies the delays and lengths that all() keeps fixed. There must be some placement.
    [[nodiscard]] Fault draw(const Timeline& timeline, Random& random) const;

private:
    std::vector<Fault> forms_;  // Faults that lack only a target and a trigger.
    StageNames stages_;
};

}  // namespace stagesim
