#include "driver/stage_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "driver/allocation/executor_allocation_manager.hpp"

namespace stagesim::scheduler {
namespace {

void erase_sorted(std::vector<JobId>& jobs, JobId job) {
    jobs.erase(std::ranges::lower_bound(jobs, job));
}

}  // namespace

StageTable::StageTable(Context& context, MapOutputTrackerMaster& tracker)
    : context_(context),
      tracker_(tracker),
      numbering_(context.graph),
      nodes_(context.graph.node_count()) {}

JobId StageTable::add_job(const JobRequest& request) {
    const Node& node = context_.graph[request.node];
    STAGESIM_ASSERT(!request.map_stage || node.shuffle != ShuffleId::none);
    const std::span<const NodeId> needed =
        request.map_stage ? std::span(&request.node, 1) : std::span(node.parents);
    for (const NodeId missing : numbering_.plan(needed)) create_stage(missing, true);

    const auto id = id_at<JobId>(jobs_.size());
    Job& job = jobs_.emplace_back();
    job.pool = request.pool;
    if (request.map_stage) {
        job.final_stage = map_stage(request.node);
    } else {
        job.final_stage = &create_stage(request.node, false);
        job.partitions.assign(request.partitions.begin(), request.partitions.end());
        if (job.partitions.empty()) {
            job.partitions.resize(node.partitions);
            std::iota(job.partitions.begin(), job.partitions.end(), 0);
        }
        job.final_stage->pending.assign(job.partitions, node.partitions);
        nodes_[index_of(request.node)].result_jobs.push_back(id);
    }
    job.final_stage->final_stage_of = id;
    join_ancestors(id, job);
    if (context_.allocation != nullptr) context_.allocation->on_job_start(job);
    return id;
}

Stage& StageTable::create_stage(NodeId node_id, bool writes_shuffle) {
    const Node& node = context_.graph[node_id];
    const auto id = id_at<StageId>(stages_.size());
    Stage& stage = *stages_.emplace_back(std::make_unique<Stage>());
    stage.id = id;
    stage.node = node_id;
    if (writes_shuffle) {
        stage.shuffle = node.shuffle;
        stage.outputs = &tracker_[node.shuffle];
        nodes_[index_of(node_id)].map_stage = &stage;
    }

    StageCreated created{node_id, id, stage.shuffle, node.partitions, node.parents, {}};
    created.parent_ids.reserve(node.parents.size());
    stage.parents.reserve(node.parents.size());
    for (const NodeId parent_node : node.parents) {
        Stage* parent = map_stage(parent_node);
        parent->children.push_back(id);
        stage.parents.push_back(parent);
        created.parent_ids.push_back(parent->id);
    }
    std::ranges::sort(stage.parents, {}, &Stage::id);

    const CauseScope scope(context_.events, context_.events.emit(created));
    if (writes_shuffle) tracker_.register_shuffle(node.shuffle);
    return stage;
}

void StageTable::join_ancestors(JobId id, Job& job) {
    const auto join = [&](Stage* stage) {
        if (!stage->jobs.empty() && stage->jobs.back() == id) return;
        stage->jobs.push_back(id);
        job.stages.push_back(stage);
    };
    join(job.final_stage);
    for (std::size_t next = 0; next < job.stages.size();) {  // The list grows meanwhile.
        std::ranges::for_each(job.stages[next++]->parents, join);
    }
    std::ranges::sort(job.stages, {}, &Stage::id);
}

void StageTable::end_job(JobId id, Outcome outcome) {
    const Job job = std::exchange(jobs_[index_of(id)], Job{.outcome = outcome});
    if (context_.allocation != nullptr) context_.allocation->on_job_end(job);
    job.final_stage->final_stage_of = JobId::none;
    if (!job.final_stage->is_map_stage()) {
        erase_sorted(nodes_[index_of(job.final_stage->node)].result_jobs, id);
    }
    for (Stage* stage : job.stages) {
        erase_sorted(stage->jobs, id);
        if (stage->is_removed()) remove(*stage);
    }
}

void StageTable::remove(Stage& stage) {
    stage.waiting = stage.running = stage.failed = false;
    if (stage.is_map_stage()) {
        nodes_[index_of(stage.node)].map_stage = nullptr;
        numbering_.release(stage.node);
    }
    removed_.push_back(stage.id);
    context_.events.emit(StageRemoved{stage.node, stage.id});
}

void StageTable::free_removed_stages() {
    for (const StageId id : removed_) {
        if (!stages_[index_of(id)]->waiting) stages_[index_of(id)].reset();
    }
    removed_.clear();
}

std::vector<StageId> StageTable::where(bool Stage::*flag) const {
    std::vector<StageId> found;
    for (const std::unique_ptr<Stage>& stage : stages_) {
        if (stage && (*stage).*flag) found.push_back(stage->id);
    }
    return found;
}

std::vector<Stage*> StageTable::waiting_children(Stage& parent) {
    std::erase_if(parent.children, [this](StageId child) { return !stages_[index_of(child)]; });
    std::vector<Stage*> waiting;
    for (const StageId id : parent.children) {
        Stage* child = stages_[index_of(id)].get();
        if (child->waiting) waiting.push_back(child);
    }
    return waiting;
}

std::vector<JobId> StageTable::jobs_that_need(NodeId node) {
    std::vector<JobId> jobs = nodes_[index_of(node)].result_jobs;
    std::vector<Stage*> reached;
    if (Stage* stage = map_stage(node)) reached.push_back(stage);
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const Stage& stage = *reached[next];
        if (stage.final_stage_of != JobId::none) jobs.push_back(stage.final_stage_of);
        if (!stage.is_map_stage() || stage.is_available()) continue;
        for (const StageId id : stage.children) {
            Stage* child = find(id);
            if (child != nullptr && !std::exchange(child->visited, true)) reached.push_back(child);
        }
    }
    for (Stage* stage : reached) stage->visited = false;
    std::ranges::sort(jobs);
    return jobs;
}

}  // namespace stagesim::scheduler
