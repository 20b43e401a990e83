#include "stagesim/scenario.hpp"

namespace stagesim {

std::vector<JobSpec> jobs_of(const Scenario& scenario) {
    if (!scenario.jobs.empty()) return scenario.jobs;
    std::vector<bool> is_read(scenario.stages.size());
    for (const StageSpec& stage : scenario.stages) {
        for (const NodeId parent : stage.parents) is_read.at(index_of(parent)) = true;
    }
    std::vector<JobSpec> jobs;
    for (std::size_t stage = 0; stage < is_read.size(); ++stage) {
        if (is_read[stage]) continue;
        JobSpec job{.stage = id_at<NodeId>(stage)};
        if (!jobs.empty()) job.after = {static_cast<std::int32_t>(jobs.size() - 1)};
        jobs.push_back(std::move(job));
    }
    return jobs;
}

StageNames stage_names(const Scenario& scenario) {
    StageNames names;
    names.reserve(scenario.stages.size());
    for (const StageSpec& stage : scenario.stages) names.push_back(stage.name);
    return names;
}

}  // namespace stagesim
