#pragma once

#include <vector>

#include "scenario/settings.hpp"

namespace stagesim {

/// The cluster that a scenario's `cluster` block and its settings come to.
struct ClusterPlan {
    ClusterPolicy policy = ClusterPolicy::fixed;
    /// In order of arrival. Only a recorded cluster has any that come late or leave.
    std::vector<PlannedExecutor> executors;
    // For executors that are started later.
    std::int32_t cores = 0;
    std::int32_t executors_per_host = 1;
};

ClusterPlan plan_cluster(const Scenario& scenario, const Settings& settings);

}  // namespace stagesim
