#pragma once

#include "eventlog/infer/history.hpp"

namespace stagesim::eventlog {

struct PlacedTask {
    LoggedTask* task = nullptr;
    NodeId node = NodeId::none;
};

/// For each of the application's executors, the tasks that ended on it, in order of launch.
using Placements = std::vector<std::vector<PlacedTask>>;

Placements place_tasks(const History& history, std::size_t executors);

/// Gives cores and an arrival to the executors that ran tasks without being announced.
void complete_executors(Application& application, const History& history,
                        const Placements& placements, std::int32_t task_cpus, Notes& notes);

/// Works out each task's `work` and `slot_idle`. The driver reuses a slot before it notes the
/// finish of the task that had it, so that task is taken to end at the next one's launch.
void measure_slots(const Application& application, const Placements& placements,
                   std::int32_t task_cpus);

}  // namespace stagesim::eventlog
