#include "eventlog/infer/slots.hpp"

#include <algorithm>
#include <deque>
#include <queue>

#include "eventlog/infer/conf.hpp"
#include "scenario/limits.hpp"

namespace stagesim::eventlog {
namespace {

template <class Item>
using EarliestFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

/// The least time for which the task can have held its slot.
Millis time_on_executor(const LoggedTask& task) {
    return std::min<Millis>(task.elapsed, Millis{task.deserialize_time} + task.run_time);
}

std::int64_t peak_overlap(const std::vector<PlacedTask>& tasks) {
    EarliestFirst<Millis> ends;
    std::int64_t peak = 1;
    for (const PlacedTask& placed : tasks) {
        const LoggedTask& task = *placed.task;
        while (!ends.empty() && ends.top() <= task.launch) ends.pop();
        ends.push(task.launch + (task.has_metrics ? time_on_executor(task) : task.elapsed));
        peak = std::max(peak, std::ssize(ends));
    }
    return peak;
}

void measure_executor(const std::vector<PlacedTask>& tasks, std::size_t slots, Millis added) {
    EarliestFirst<std::pair<Millis, std::size_t>> running;
    std::deque<Millis> free_since(slots, added);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        LoggedTask& task = *tasks[i].task;
        for (; !running.empty() && running.top().first <= task.launch; running.pop()) {
            free_since.push_back(running.top().first);
        }
        if (free_since.empty()) {
            LoggedTask& previous = *tasks[running.top().second].task;
            previous.work = static_cast<std::int32_t>(
                std::max(task.launch - previous.launch, time_on_executor(previous)));
            running.pop();
            free_since.push_back(task.launch);
        }
        task.work = task.elapsed;
        task.slot_idle = static_cast<std::int32_t>(
            std::clamp<Millis>(task.launch - free_since.front(), 0, INT32_MAX));
        free_since.pop_front();
        running.emplace(task.finish(), i);
    }
}

}  // namespace

Placements place_tasks(const History& history, std::size_t executors) {
    Placements placements(executors);
    for (std::size_t node = 0; node < history.nodes.size(); ++node) {
        for_each_task(history.nodes[node], [&](LoggedTask& task) {
            if (task.end == TaskEnd::unfinished) return;
            placements[task.executor].push_back({&task, id_at<NodeId>(node)});
        });
    }
    for (std::vector<PlacedTask>& tasks : placements) {
        std::ranges::stable_sort(tasks, {}, [](const auto& placed) { return placed.task->launch; });
    }
    return placements;
}

void complete_executors(Application& application, const History& history,
                        const Placements& placements, std::int32_t task_cpus, Notes& notes) {
    const Master master = master_of(application);
    std::int64_t unannounced = 0;
    std::int64_t unknown = 0;
    for (std::size_t i = 0; i < placements.size(); ++i) {
        LoggedExecutor& executor = application.executors[i];
        const std::vector<PlacedTask>& tasks = placements[i];
        if (!executor.added && tasks.empty()) {
            unknown += executor.removed ? 1 : 0;
            continue;
        }
        if (!executor.added) {
            executor.added = history.node(tasks.front().node).attempts.front()->submitted;
            ++unannounced;
        }
        std::int64_t cores = executor.cores;
        if (cores == 0)
            cores = master.threads > 0 ? master.threads : peak_overlap(tasks) * task_cpus;
        executor.cores =
            static_cast<std::int32_t>(std::clamp<std::int64_t>(cores, task_cpus, limits::cores));
    }
    notes.count(NoteKind::filled_in, unannounced, "executor", "that ran tasks but was never added");
    notes.count(NoteKind::skipped, unknown, "removal", "of an executor that was never added");
}

void measure_slots(const Application& application, const Placements& placements,
                   std::int32_t task_cpus) {
    for (std::size_t i = 0; i < placements.size(); ++i) {
        if (placements[i].empty()) continue;
        const LoggedExecutor& executor = application.executors[i];
        measure_executor(placements[i], executor.cores / task_cpus, *executor.added);
    }
}

}  // namespace stagesim::eventlog
