#pragma once

#include <variant>

#include "driver/inputs.hpp"

// What the task scheduler posts to the DAG scheduler, which hears of it when the input is over.
namespace stagesim::scheduler {

constexpr bool is_fetch_failure(TaskOutcome outcome) {
    return outcome == TaskOutcome::fetch_failed || outcome == TaskOutcome::metadata_fetch_failed;
}

struct CompletionEvent {
    TaskEnded task;
    std::int32_t epoch = 0;  ///< The task's.
    TaskResult result;
};

struct TaskSetFailed {
    StageId stage = StageId::none;
    Reason reason = Reason::none;
    EventId cause = EventId::none;  ///< For want of a failed task of the stage.
};

/// The executor has been offered for the first time.
struct ExecutorMet {
    ExecutorId executor = ExecutorId::none;
};

/// Exclusion has left a task set nowhere to run and no executor is idle, or it has launched a task.
struct SchedulabilityChanged {
    StageId stage = StageId::none;
    std::int32_t attempt = 0;
    bool unschedulable = false;
};

/// The last two are posted only for dynamic allocation.
using DagEvent = std::variant<CompletionEvent, TaskSetFailed, ExecutorMet, ExecutorLoss,
                              TaskSpeculatable, TaskLaunched, SchedulabilityChanged>;

}  // namespace stagesim::scheduler
