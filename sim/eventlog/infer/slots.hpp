#pragma once

#include "eventlog/infer/history.hpp"
#include "scenario/settings.hpp"

namespace stagesim::eventlog {

struct PlacedTask {
    LoggedTask* task = nullptr;
    NodeId node = NodeId::none;
};

/// For each of the application's executors, the tasks that ran on it, in order of launch.
using Placements = std::vector<std::vector<PlacedTask>>;

Placements place_tasks(const History& history, std::size_t executors);

/// Gives cores and an arrival to the executors that ran tasks without being announced.
void complete_executors(Application& application, const History& history,
                        const Placements& placements, std::int32_t task_cpus, Notes& notes);

/// Works out for how long each task held its slot. The driver reuses a slot before it notes the
/// finish of the task that had it, so that task ends at the next one's launch. A slot that stood
/// free while a task was pending, for reasons that are not simulated, counts as held by that task.
void measure_slots(const Application& application, const History& history, Placements& placements,
                   const Settings& settings);

/// When the driver was ready to launch the attempt's tasks. Needs measure_slots().
LogMillis launchable_at(const LoggedAttempt& attempt);

}  // namespace stagesim::eventlog
