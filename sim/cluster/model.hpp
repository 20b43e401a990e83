#pragma once

#include <vector>

#include "cluster/faults/fault_plan.hpp"
#include "driver/graph.hpp"
#include "scenario/cluster_plan.hpp"

namespace stagesim {

/// What all runs of a scenario share. It never changes, so threads may share it too.
struct Model {
    explicit Model(const Scenario& source);

    const Scenario& scenario;
    Settings settings;
    ClusterPlan cluster;
    std::vector<JobSpec> jobs;
    Graph graph;
    FaultPlan faults;
    /// Per stage: keys its durations by name, so that adding a stage changes no other's.
    std::vector<std::uint64_t> stage_keys;
    /// Per shuffle: the size of the tracker's reply.
    std::vector<std::int64_t> statuses_bytes;
    /// A run that takes more steps is taken to be busy for ever.
    std::int64_t max_steps;

    [[nodiscard]] const StageSpec& stage(NodeId node) const {
        return scenario.stages[index_of(node)];
    }
};

}  // namespace stagesim
