#include "eventlog/infer/history.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "eventlog/infer/partitions.hpp"
#include "eventlog/infer/repair.hpp"
#include "scenario/limits.hpp"
#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

/// What the attempts had to run, which is less if outputs were there from before the log begins.
std::int32_t partitions_of(const LoggedStage& stage) {
    const auto first = stage.attempts.find(0);
    if (first == stage.attempts.end() || first->second.task_count == 0) return stage.task_count;
    std::int32_t most = 0;
    for (const auto& [number, attempt] : stage.attempts) most = std::max(most, attempt.task_count);
    return most;
}

class HistoryBuilder {
public:
    HistoryBuilder(Application& application, Notes& notes)
        : application_(application), notes_(notes) {}

    History build() {
        std::vector<std::pair<LogMillis, std::int32_t>> order;
        for (const auto& [id, job] : application_.jobs) order.emplace_back(*job.submitted, id);
        std::ranges::sort(order);
        for (const auto& [submitted, id] : order) add_stages(id);
        link_parents();
        for (InferredStage& node : history_.nodes) resolve_partitions(node, application_.executors);
        cut_unfinished_jobs();
        add_jobs();
        return std::move(history_);
    }

private:
    /// The nodes that a job is the first to need are those from `first_node` to the next job's.
    struct Claim {
        std::int32_t job = 0;
        NodeId final_node = NodeId::none;
        std::size_t first_node = 0;
    };

    void add_stages(std::int32_t job_id) {
        const LoggedJob& job = application_.jobs.at(job_id);
        const std::int32_t last = final_stage(application_, job);
        const std::size_t first_node = history_.nodes.size();
        std::map<std::uint64_t, std::size_t> repeats;
        for (const std::int32_t id : job.stages) {
            if (node_of_.contains(id)) continue;  // Shared with a job that is still running.
            LoggedStage& stage = application_.stages.at(id);
            const bool never_reached = id == last && job.failed && stage.attempts.empty();
            NodeId node = never_reached ? NodeId::none : earlier_node(stage, repeats[stage.rdds]++);
            if (node == NodeId::none && (id == last || was_needed(stage, first_node))) {
                node = add_node(id, stage);
            }
            if (node == NodeId::none) continue;
            node_of_[id] = node;
            for (auto& [number, attempt] : stage.attempts) {
                history_.nodes[index_of(node)].attempts.push_back(&attempt);
            }
        }
        claims_.push_back({job_id, node_of(last), first_node});
    }

    /// A stage that is skipped, or runs only in part, is an earlier map stage with the same RDDs.
    /// One RDD can feed several shuffles, so repeats within a job take different ones.
    [[nodiscard]] NodeId earlier_node(const LoggedStage& stage, std::size_t repeat) const {
        const auto found = map_nodes_.find(stage.rdds);
        if (stage.rdds == 0 || found == map_nodes_.end()) return NodeId::none;
        if (!stage.attempts.empty()) {
            const LoggedAttempt& first = stage.attempts.begin()->second;
            const bool is_map = stage.writes_shuffle || first.tasks.empty();
            if (!is_map || first.task_count >= stage.task_count) return NodeId::none;
        }
        return found->second.rbegin()[static_cast<std::ptrdiff_t>(repeat % found->second.size())];
    }

    /// One that never ran was either waiting for its parents, or hidden behind a cached RDD.
    [[nodiscard]] bool was_needed(const LoggedStage& stage, std::size_t first_node) const {
        return !stage.attempts.empty() ||
               std::ranges::any_of(*stage.parents, [&](std::int32_t parent) {
                   const NodeId node = node_of(parent);
                   return node != NodeId::none && index_of(node) >= first_node;
               });
    }

    NodeId add_node(std::int32_t id, const LoggedStage& stage) {
        const std::int32_t partitions = partitions_of(stage);
        if (partitions == 0) return NodeId::none;
        partitions_ += partitions;
        if (partitions > limits::partitions_per_stage || partitions_ > limits::partitions) {
            throw Error(fmt::format("stage {} passes the limit of {} tasks a stage, or {} in all",
                                    id, limits::partitions_per_stage, limits::partitions));
        }
        const auto node = id_at<NodeId>(history_.nodes.size());
        history_.nodes.push_back(
            {.name = name_for(id, stage), .stage = &stage, .partitions = partitions});
        if (stage.writes_shuffle) map_nodes_[stage.rdds].push_back(node);
        return node;
    }

    std::string name_for(std::int32_t id, const LoggedStage& stage) {
        const bool named = application_.simulated && !stage.call_site.empty();
        std::string name = named ? stage.call_site : fmt::format("stage{}", id);
        while (application_.simulated && !names_.insert(name).second)
            name += fmt::format("-{}", id);
        return name;
    }

    [[nodiscard]] NodeId node_of(std::int32_t stage) const {
        const auto found = node_of_.find(stage);
        return found == node_of_.end() ? NodeId::none : found->second;
    }

    void link_parents() {
        const auto submitted = [](const LoggedAttempt* attempt) { return *attempt->submitted; };
        const auto began = [&](const InferredStage& node) {
            return node.attempts.empty() ? INT64_MAX : submitted(node.attempts.front());
        };
        for (InferredStage& node : history_.nodes)
            std::ranges::stable_sort(node.attempts, {}, submitted);
        for (InferredStage& node : history_.nodes) {
            std::set<NodeId> parents;
            for (const std::int32_t id : *node.stage->parents) {
                const NodeId parent = node_of(id);
                if (parent == NodeId::none || &history_.node(parent) == &node) continue;
                // If it began later, the stage did without it, thanks to a cached RDD.
                const InferredStage& other = history_.node(parent);
                if (other.attempts.empty() || began(other) <= began(node)) parents.insert(parent);
            }
            node.parents.assign(parents.begin(), parents.end());
        }
    }

    /// How long the rest of such a job would have taken is unknown. Only if that would leave
    /// nothing at all is it guessed.
    void cut_unfinished_jobs() {
        std::vector<bool> whole(history_.nodes.size());
        bool anything_left = false;
        for (const auto& [id, job] : application_.jobs) {
            for (const std::int32_t stage : job.stages) {
                if (!job.ended || node_of(stage) == NodeId::none) continue;
                whole[index_of(node_of(stage))] = anything_left = true;
            }
        }
        for (const InferredStage& node : history_.nodes) {
            for_each_task(node, [&](const LoggedTask& task) {
                anything_left |= task.succeeded() && task.partition >= 0;
            });
        }
        const auto unfinished = std::ranges::count_if(
            application_.jobs, [](const auto& entry) { return !entry.second.ended; });
        notes_.count(NoteKind::incomplete, unfinished, "job",
                     anything_left ? "had not ended; only the tasks that finished are imported"
                                   : "had not ended, and no task had finished");
        if (!anything_left) return;
        for (std::size_t node = 0; node < whole.size(); ++node) {
            if (!whole[node]) keep_finished_partitions(history_.nodes[node]);
        }
    }

    /// Makes the jobs, and drops the nodes that were cut to nothing.
    void add_jobs() {
        std::vector<InferredStage> nodes = std::exchange(history_.nodes, {});
        std::vector<NodeId> renumbered(nodes.size(), NodeId::none);
        std::vector<bool> is_read(nodes.size());
        std::size_t kept = 0;
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            if (nodes[node].partitions == 0) continue;
            renumbered[node] = id_at<NodeId>(kept++);
            for (const NodeId parent : nodes[node].parents) is_read[index_of(parent)] = true;
        }
        std::int64_t idle_jobs = 0;
        for (std::size_t i = 0; i < claims_.size(); ++i) {
            const Claim& claim = claims_[i];
            const std::size_t end =
                i + 1 < claims_.size() ? claims_[i + 1].first_node : nodes.size();
            const std::size_t first_job = history_.jobs.size();
            for (std::size_t old = claim.first_node; old < end; ++old) {
                if (renumbered[old] == NodeId::none) continue;
                InferredStage& node = history_.nodes.emplace_back(std::move(nodes[old]));
                node.job = first_job;
                for (NodeId& parent : node.parents) parent = renumbered[index_of(parent)];
                std::erase(node.parents, NodeId::none);
                // A job that was cut short can have several stages that nothing reads.
                if (id_at<NodeId>(old) == claim.final_node || !is_read[old]) {
                    add_job(claim.job, renumbered[old], history_.jobs.size() - first_job);
                }
            }
            if (history_.jobs.size() == first_job && application_.jobs.at(claim.job).ended) {
                ++idle_jobs;
            }
        }
        if (history_.jobs.empty()) throw Error("the log has no job with a task to run");
        for (InferredStage& node : history_.nodes)
            node.job = std::min(node.job, history_.jobs.size() - 1);
        history_.start = history_.jobs.front().submitted;
        notes_.count(NoteKind::skipped, idle_jobs, "job", "with nothing new to compute");
    }

    void add_job(std::int32_t id, NodeId stage, std::size_t part) {
        const LoggedJob& job = application_.jobs.at(id);
        history_.jobs.push_back(
            {.name = part == 0 ? fmt::format("job{}", id) : fmt::format("job{}-{}", id, part + 1),
             .stage = stage,
             .map_stage = history_.node(stage).stage->writes_shuffle,
             .pool = job.pool,
             .submitted = *job.submitted,
             .ended = *job.completed,
             .failed = job.failed,
             .unfinished = !job.ended});
        history_.end = std::max(history_.end, *job.completed);
    }

    Application& application_;
    Notes& notes_;
    History history_;
    std::vector<Claim> claims_;
    std::map<std::int32_t, NodeId> node_of_;
    std::map<std::uint64_t, std::vector<NodeId>> map_nodes_;  // By their RDDs.
    std::set<std::string> names_;
    std::int64_t partitions_ = 0;
};

}  // namespace

History build_history(Application& application, Notes& notes) {
    return HistoryBuilder(application, notes).build();
}

}  // namespace stagesim::eventlog
