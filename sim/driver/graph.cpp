#include "driver/graph.hpp"

#include <algorithm>

namespace stagesim {
namespace {

void spread_indeterminacy(std::vector<Node>& nodes) {
    std::vector<std::size_t> unvisited;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i].indeterminate) unvisited.push_back(i);
    }
    if (unvisited.empty()) return;

    std::vector<std::vector<std::size_t>> readers(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (const NodeId parent : nodes[i].parents) readers[index_of(parent)].push_back(i);
    }
    while (!unvisited.empty()) {
        const std::size_t node = unvisited.back();
        unvisited.pop_back();
        for (const std::size_t reader : readers[node]) {
            if (nodes[reader].indeterminate) continue;
            nodes[reader].indeterminate = true;
            unvisited.push_back(reader);
        }
    }
}

}  // namespace

Graph::Graph(const std::vector<StageSpec>& stages, const std::vector<JobSpec>& jobs) {
    std::vector<bool> writes_shuffle(stages.size());
    nodes_.reserve(stages.size());
    for (const StageSpec& stage : stages) {
        nodes_.push_back({.partitions = stage.partitions,
                          .parents = stage.parents,
                          .output_bytes = stage.output_bytes,
                          .preferred = stage.preferred,
                          .indeterminate = stage.indeterminate});
        std::ranges::sort(nodes_.back().parents);
        for (const NodeId parent : stage.parents) writes_shuffle[index_of(parent)] = true;
    }
    for (const JobSpec& job : jobs) {
        if (job.map_stage) writes_shuffle[index_of(job.stage)] = true;
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (!writes_shuffle[i]) continue;
        nodes_[i].shuffle = id_at<ShuffleId>(writers_.size());
        writers_.push_back(id_at<NodeId>(i));
    }
    spread_indeterminacy(nodes_);
}

}  // namespace stagesim
