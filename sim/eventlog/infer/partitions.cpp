#include "eventlog/infer/partitions.hpp"

#include <set>

namespace stagesim::eventlog {
namespace {

/// The latest success of each partition.
using Outputs = std::vector<const LoggedTask*>;

/// What an attempt must have run: the partitions that had not succeeded when it was submitted and,
/// if the count bears it out, those whose output was on an executor that was gone or blamed.
std::vector<std::int32_t> missing_partitions(const LoggedAttempt& attempt, const Outputs& outputs,
                                             const std::set<std::int32_t>& blamed,
                                             const std::vector<LoggedExecutor>& executors) {
    std::vector<std::int32_t> undone;
    std::vector<std::int32_t> undone_or_lost;
    for (std::int32_t partition = 0; partition < std::ssize(outputs); ++partition) {
        const LoggedTask* output = outputs[partition];
        const bool done = output != nullptr && output->finish() <= *attempt.submitted;
        if (!done) undone.push_back(partition);
        if (!done || blamed.contains(output->executor) ||
            executors[output->executor].removed.value_or(INT64_MAX) <= *attempt.submitted) {
            undone_or_lost.push_back(partition);
        }
    }
    return std::ssize(undone_or_lost) == attempt.task_count ? undone_or_lost : undone;
}

}  // namespace

void resolve_partitions(InferredStage& node, const std::vector<LoggedExecutor>& executors) {
    // A job such as take() runs some of an RDD's partitions, and the node has only those.
    const bool whole_rdd = node.stage->rdd_partitions <= node.partitions;
    Outputs outputs(node.attempts.empty() ? 0 : node.partitions);
    std::set<std::int32_t> blamed;
    for (LoggedAttempt* attempt : node.attempts) {
        const bool runs_all =
            attempt == node.attempts.front() || attempt->task_count == node.partitions;
        const auto missing = runs_all ? std::vector<std::int32_t>{}
                                      : missing_partitions(*attempt, outputs, blamed, executors);
        for (LoggedTask& task : attempt->tasks) {
            if (!whole_rdd || task.partition < 0) {
                const bool listed = task.index < std::ssize(missing);
                task.partition = runs_all ? task.index : listed ? missing[task.index] : -1;
            }
            if (task.partition >= node.partitions) task.partition = -1;
            if (task.succeeded() && task.partition >= 0) outputs[task.partition] = &task;
            if (task.blamed >= 0) blamed.insert(task.blamed);
        }
    }
}

void keep_finished_partitions(InferredStage& node) {
    std::vector<std::int32_t> renumbered(node.attempts.empty() ? 0 : node.partitions, -1);
    for_each_task(node, [&](const LoggedTask& task) {
        if (task.succeeded() && task.partition >= 0) renumbered[task.partition] = 0;
    });
    node.partitions = 0;
    for (std::int32_t& partition : renumbered) {
        if (partition == 0) partition = node.partitions++;
    }
    for_each_task(node, [&](LoggedTask& task) {
        if (task.partition >= 0) task.partition = renumbered[task.partition];
    });
}

}  // namespace stagesim::eventlog
