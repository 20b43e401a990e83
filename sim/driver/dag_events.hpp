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

using DagEvent =
    std::variant<CompletionEvent, TaskSetFailed, ExecutorMet, ExecutorLoss, TaskSpeculatable>;

}  // namespace stagesim::scheduler
