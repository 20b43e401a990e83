#include "eventlog/infer/stages.hpp"

#include <algorithm>

#include "eventlog/infer/repair.hpp"
#include "eventlog/infer/statistics.hpp"

namespace stagesim::eventlog {
namespace {

/// The mean work of the stages' tasks, for a stage of which nothing is known.
Millis typical_work(const History& history) {
    std::vector<Millis> means;
    for (const Node& node : history.nodes) {
        Moments work;
        for_each_task(node, [&](const LoggedTask& task) {
            if (task.succeeded()) work.add(task.work);
        });
        if (work.count() > 0) means.push_back(work.whole_mean());
    }
    const Duration by_default = std::get<Duration>(StageSpec{}.duration);
    return median(std::move(means)).value_or(by_default / std::chrono::milliseconds(1));
}

/// From the moment that the stage could have started until the driver was ready to launch it.
Millis driver_time(const History& history, const Node& node) {
    if (node.attempts.empty()) return 0;
    const LoggedAttempt& attempt = *node.attempts.front();
    const Millis submitted = *attempt.submitted;
    const Millis ready = ready_at(history, node);
    if (attempt.tasks.empty()) return submitted - ready;
    // If the first task had to wait for a slot, the simulation makes it wait too.
    const LoggedTask& first = attempt.tasks.front();
    return (first.launch - first.slot_idle <= submitted ? first.launch : submitted) - ready;
}

/// For each partition, its first success, or null.
std::vector<const LoggedTask*> first_successes(const Node& node) {
    std::vector<const LoggedTask*> successes(node.partitions);
    for_each_task(node, [&](const LoggedTask& task) {
        if (!task.succeeded() || task.partition < 0) return;
        const LoggedTask*& first = successes[task.partition];
        if (first == nullptr || task.finish() < first->finish()) first = &task;
    });
    return successes;
}

/// A partition that never succeeded has the stage's mean, unless its attempts tell otherwise.
void bound_by_attempts(const Node& node, const std::vector<const LoggedTask*>& successes,
                       PerPartition& durations) {
    for (const LoggedAttempt* attempt : node.attempts) {
        const Millis end = last_activity(*attempt);
        for (const LoggedTask& task : attempt->tasks) {
            if (task.partition < 0 || successes[task.partition] != nullptr) continue;
            Duration& duration = durations[task.partition];
            const bool unfinished = task.end == TaskEnd::unfinished;
            const Duration seen = duration_of(unfinished ? end - task.launch : task.work);
            if (unfinished && attempt->succeeded()) {  // Spark dropped its end.
                duration = std::min(duration, seen);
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
std::int64_t set_partitions(const Node& node, Millis typical, StageSpec& stage) {
    if (node.attempts.empty()) {
        stage.duration = duration_of(typical);
        return node.partitions;
    }
    const auto successes = first_successes(node);
    Moments work, bytes;
    for (const LoggedTask* task : successes) {
        if (task != nullptr) work.add(task->work);
        if (task != nullptr && task->has_metrics) bytes.add(task->shuffle_bytes_written);
    }
    const Millis mean = work.count() > 0 ? work.whole_mean() : typical;
    PerPartition durations;
    durations.reserve(successes.size());
    for (const LoggedTask* task : successes) {
        durations.push_back(duration_of(task != nullptr ? task->work : mean));
        if (!node.stage->writes_shuffle || bytes.count() == 0) continue;
        const bool known = task != nullptr && task->has_metrics;
        stage.output_bytes.push_back(known ? task->shuffle_bytes_written : bytes.whole_mean());
    }
    bound_by_attempts(node, successes, durations);
    if (all_equal(stage.output_bytes) && !stage.output_bytes.empty()) stage.output_bytes.resize(1);
    stage.duration = all_equal(durations) ? Distribution(durations.front()) : std::move(durations);
    return std::ranges::count(successes, nullptr);
}

void note_limits(const History& history, Notes& notes) {
    std::int64_t without_metrics = 0;
    std::int64_t placed = 0;
    for (const Node& node : history.nodes) {
        bool has_preferences = false;
        for_each_task(node, [&](const LoggedTask& task) {
            without_metrics += task.succeeded() && !task.has_metrics ? 1 : 0;
            has_preferences |= task.locality != Locality::process_local;
        });
        placed += has_preferences && node.stage->parents->empty() ? 1 : 0;
    }
    const auto stages_with = [&](bool LoggedStage::*trait) {
        return std::ranges::count_if(history.nodes,
                                     [&](const Node& node) { return node.stage->*trait; });
    };
    notes.count(NoteKind::filled_in, without_metrics, "task", "without metrics");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::cached), "stage",
                "with cached RDDs: the cache is never lost, and draws no task to its executor");
    notes.count(
        NoteKind::not_modelled, placed, "stage",
        "with input on certain hosts: the log does not say which, so no task waits for one");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::barrier), "stage",
                "in barrier mode: tasks start one by one");
    notes.count(NoteKind::not_modelled, stages_with(&LoggedStage::custom_resources), "stage",
                "with a resource profile: tasks run on any executor");
}

}  // namespace

std::vector<StageSpec> infer_stages(const History& history, const WarmUps& warm_ups, Notes& notes) {
    const Millis typical = typical_work(history);
    std::vector<StageSpec> stages;
    std::int64_t filled_in = 0;
    for (const Node& node : history.nodes) {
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
                "with no success in the log, at the mean duration of the others");
    note_limits(history, notes);
    return stages;
}

Millis ready_at(const History& history, const Node& node) {
    const Millis submitted = *node.attempts.front()->submitted;
    Millis ready = history.jobs[node.job].submitted;
    for (const NodeId parent : node.parents) {
        for (const LoggedAttempt* earlier : history.node(parent).attempts) {
            if (earlier->submitted <= submitted) ready = std::max(ready, last_activity(*earlier));
        }
    }
    return ready;
}

Millis duration_in(const StageSpec& stage, std::int32_t partition) {
    const auto* each = std::get_if<PerPartition>(&stage.duration);
    const Duration duration =
        each != nullptr ? (*each)[partition] : std::get<Duration>(stage.duration);
    return duration / std::chrono::milliseconds(1);
}

}  // namespace stagesim::eventlog
