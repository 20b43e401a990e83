#include "scenario/cluster_plan.hpp"

#include <algorithm>

namespace stagesim {
namespace {

constexpr std::int32_t default_executors = 2;
constexpr std::int32_t default_cores = 2;

std::int32_t first_executors(const ClusterSpec& cluster, const Settings& settings) {
    const auto stated = cluster.executors ? cluster.executors : settings.executor_instances;
    const AllocationSettings& allocation = settings.allocation;
    if (!allocation.enabled) return stated.value_or(default_executors);
    const std::int32_t wanted =
        std::max({allocation.min_executors, allocation.initial_executors, stated.value_or(0)});
    return std::min(wanted, allocation.max_executors);
}

}  // namespace

ClusterPlan plan_cluster(const Scenario& scenario, const Settings& settings) {
    const ClusterSpec& cluster = scenario.cluster;
    ClusterPlan plan{
        .policy = settings.allocation.enabled ? ClusterPolicy::dynamic : ClusterPolicy::fixed,
        .cores = cluster.cores.value_or(settings.executor_cores.value_or(default_cores)),
        .executors_per_host = cluster.executors_per_host};
    const bool replays = std::ranges::all_of(scenario.faults, &Fault::recorded);
    if (!cluster.recorded.empty() && replays) {
        plan.policy = ClusterPolicy::recorded;
        plan.executors = cluster.recorded;
        return plan;
    }
    const std::int32_t count = first_executors(cluster, settings);
    for (std::int32_t i = 0; i < count; ++i) {
        plan.executors.push_back(
            {.host = HostId{i / plan.executors_per_host}, .cores = plan.cores});
    }
    return plan;
}

}  // namespace stagesim
