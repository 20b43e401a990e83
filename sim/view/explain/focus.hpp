#pragma once

#include <set>

#include "stagesim/view.hpp"
#include "view/run/driver_history.hpp"
#include "view/run/timeline.hpp"

namespace stagesim::view {

/// Picks the events that `--stage`, `--from` and `--to` ask for.
class Focus {
public:
    /// Throws Error for an unknown stage, or for times in the wrong order.
    Focus(const ExplainOptions& options, const Scenario& scenario, const Timeline& timeline,
          const DriverHistory& state);

    /// Must see every event, in order.
    bool admits(const Record& record);
    [[nodiscard]] bool is_narrow() const;

private:
    template <class Type>
    bool concerns_stage(const Type& event);

    const Timeline& timeline_;
    const DriverHistory& state_;
    Instant from_;
    Instant to_;
    NodeId stage_ = NodeId::none;
    std::set<NodeId> parents_;
    std::set<JobId> open_jobs_;  // Those that need the stage.
};

}  // namespace stagesim::view
