#include "eventlog/infer/stages.hpp"

#include <algorithm>

#include "eventlog/infer/repair.hpp"
#include "eventlog/infer/statistics.hpp"

namespace stagesim::eventlog {
namespace {

/// The mean work of the stages' tasks, for a stage of which nothing is known.
LogMillis typical_work(const History& history) {
    std::vector<LogMillis> means;
    for (const InferredStage& node : history.nodes) {
        Mean work;
        for_each_task(node, [&](const LoggedTask& task) {
            if (task.succeeded()) work.add(task.work);
        });
        if (!work.empty()) means.push_back(work.value());
    }
    const Duration by_default = std::get<Duration>(StageSpec{}.duration);
    return median(std::move(means)).value_or(millis_in(by_default));
}

/// From the moment that the stage could have started until the driver was ready to launch it.
LogMillis driver_time(const History& history, const InferredStage& node) {
    if (node.attempts.empty()) return 0;
    return launchable_at(*node.attempts.front()) - ready_at(history, node);
}

/// For each partition, its first success, or null.
std::vector<const LoggedTask*> first_successes(const InferredStage& node) {
    std::vector<const LoggedTask*> successes(node.partitions);
    for_each_task(node, [&](const LoggedTask& task) {
        if (!task.succeeded() || task.partition < 0) return;
        const LoggedTask*& first = successes[task.partition];
        if (first == nullptr || task.finish() < first->finish()) first = &task;
    });
    return successes;
}

/// If an attempt went on well after its last known success, one of the tasks whose end was dropped
/// ran until then. Null otherwise.
const LoggedTask* last_to_finish(const LoggedAttempt& attempt) {
    constexpr LogMillis twentieth = 20;
    const LoggedTask* last = nullptr;
    LogMillis known = *attempt.submitted;
    for (const LoggedTask& task : attempt.tasks) {
        if (task.succeeded()) known = std::max(known, task.finish());
        if (task.end == TaskEnd::unfinished && !task.slot_reused) last = &task;
    }
    const LogMillis end = last_activity(attempt);
    return (end - known) * twentieth > end - *attempt.submitted ? last : nullptr;
}

/// A partition that never succeeded has the stage's mean, unless its attempts tell otherwise.
void bound_by_attempts(const InferredStage& node, const std::vector<const LoggedTask*>& successes,
                       PerPartition& durations) {
    for (const LoggedAttempt* attempt : node.attempts) {
        const LoggedTask* last = last_to_finish(*attempt);
        for (const LoggedTask& task : attempt->tasks) {
            if (task.partition < 0 || successes[task.partition] != nullptr) continue;
            Duration& duration = durations[task.partition];
            const bool unfinished = task.end == TaskEnd::unfinished;
            const Duration seen = duration_of(task.work);
            if (unfinished && attempt->succeeded()) {  // Spark dropped its end.
                duration = task.slot_reused || &task == last ? seen : std::min(duration, seen);
            } else {
                const bool stopped = unfinished || task.end == TaskEnd::killed;
                duration = std::max(duration, seen * (stopped ? interrupted_task_factor : 1));
            }
        }
    }
}

template <class Value>
bool all_equal(const std::vector<Value>& values) {
    return std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end();
}

/// Returns how many partitions had to be filled in.
std::int64_t set_partitions(const InferredStage& node, LogMillis typical, StageSpec& stage) {
    if (node.attempts.empty()) {
        stage.duration = duration_of(typical);
        return node.partitions;
    }
    const auto successes = first_successes(node);
    Mean work, bytes;
    for (const LoggedTask* task : successes) {
        if (task != nullptr) work.add(task->work);
        if (task != nullptr && task->has_metrics) bytes.add(task->shuffle_bytes_written);
    }
    const LogMillis mean = !work.empty() ? work.value() : typical;
    PerPartition durations;
    durations.reserve(successes.size());
    for (const LoggedTask* task : successes) {
        durations.push_back(duration_of(task != nullptr ? task->work : mean));
        if (!node.stage->writes_shuffle || bytes.empty()) continue;
        const bool known = task != nullptr && task->has_metrics;
        stage.output_bytes.push_back(known ? task->shuffle_bytes_written : bytes.value());
    }
    bound_by_attempts(node, successes, durations);
    stage.duration = all_equal(durations) ? Distribution(durations.front()) : std::move(durations);
    return std::ranges::count(successes, nullptr);
}

/// The simulator shares an output evenly among its readers, and never fetches an empty block. An
/// output gets a byte for each at least, or else losing it would go unnoticed.
void keep_outputs_visible(std::vector<StageSpec>& stages) {
    std::vector<std::int64_t> readers(stages.size());
    for (const StageSpec& stage : stages) {
        for (const NodeId parent : stage.parents) {
            std::int64_t& most = readers[index_of(parent)];
            most = std::max<std::int64_t>(most, stage.partitions);
        }
    }
    for (std::size_t i = 0; i < stages.size(); ++i) {
        std::vector<std::int64_t>& outputs = stages[i].output_bytes;
        if (outputs.empty() || std::ranges::max(outputs) <= readers[i]) {
            outputs.clear();  // That is the default.
            continue;
        }
        for (std::int64_t& bytes : outputs) bytes = bytes == 0 ? 0 : std::max(bytes, readers[i]);
        if (all_equal(outputs)) outputs.resize(1);
    }
}

void note_limits(const History& history, Notes& notes) {
    std::int64_t without_metrics = 0;
    std::int64_t placed = 0;
    for (const InferredStage& node : history.nodes) {
        bool has_preferences = false;
        for_each_task(node, [&](const LoggedTask& task) {
            without_metrics += task.succeeded() && !task.has_metrics ? 1 : 0;
            has_preferences |= task.locality != Locality::process_local;
        });
        placed += has_preferences && node.stage->parents->empty() ? 1 : 0;
    }
    const auto stages_with = [&](bool LoggedStage::*trait) {
        return std::ranges::count_if(history.nodes,
                                     [&](const InferredStage& node) { return node.stage->*trait; });
    };
    notes.count(NoteKind::filled_in, without_metrics, "task", "without metrics");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::cached), "stage",
                "with cached RDDs: the cache is never lost, and draws no task to its executor");
    notes.count(NoteKind::not_modelled, placed, "stage",
                "with input on certain hosts: waits for them are kept as recorded");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::barrier), "stage",
                "in barrier mode: tasks start one by one");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::custom_resources), "stage",
                "with a resource profile: tasks run on any executor");
}

}  // namespace

std::vector<StageSpec> infer_stages(const History& history, const WarmUps& warm_ups, Notes& notes) {
    const LogMillis typical = typical_work(history);
    std::vector<StageSpec> stages;
    std::int64_t filled_in = 0;
    for (const InferredStage& node : history.nodes) {
        StageSpec stage{.name = node.name,
                        .description = node.stage->call_site,
                        .partitions = node.partitions,
                        .parents = node.parents,
                        .indeterminate = node.stage->indeterminate,
                        .driver_time = duration_of(driver_time(history, node)),
                        .warm_up = duration_of(warm_ups.of_node[stages.size()])};
        filled_in += set_partitions(node, typical, stage);
        stages.push_back(std::move(stage));
    }
    notes.count(NoteKind::filled_in, filled_in, "task",
                "with no success in the log, timed like the tasks around them");
    keep_outputs_visible(stages);
    note_limits(history, notes);
    return stages;
}

LogMillis ready_at(const History& history, const InferredStage& node) {
    const LogMillis submitted = *node.attempts.front()->submitted;
    LogMillis ready = history.jobs[node.job].submitted;
    for (const NodeId parent : node.parents) {
        for (const LoggedAttempt* earlier : history.node(parent).attempts) {
            if (earlier->submitted <= submitted) ready = std::max(ready, last_activity(*earlier));
        }
    }
    return ready;
}

LogMillis duration_in(const StageSpec& stage, std::int32_t partition) {
    const auto* each = std::get_if<PerPartition>(&stage.duration);
    const Duration duration =
        each != nullptr ? (*each)[partition] : std::get<Duration>(stage.duration);
    return millis_in(duration);
}

}  // namespace stagesim::eventlog
