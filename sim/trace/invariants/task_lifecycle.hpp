#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A task is launched once, reports at most once, and ends once; only `resubmitted` follows an
/// end. A task that does not report can only be lost with its executor.
class TaskLifecycle {
public:
    static constexpr std::string_view name = "task-lifecycle";

    static Finding on(const TaskLaunched& launch, const Ledger& ledger) {
        if (ledger.tasks[launch.task].state == State::unknown) return {};
        return broken("task {} is launched twice", number(launch.task));
    }

    static Finding on(const TaskReported& report, const Ledger& ledger) {
        const Ledger::Task& task = ledger.tasks[report.task];
        if (!is_as_launched(report, task)) return never_launched(report.task, "reports");
        if (task.state == State::running) return {};
        return broken("task {} reports when it no longer runs", number(report.task));
    }

    static Finding on(const TaskEnded& end, const Ledger& ledger) {
        const Ledger::Task& task = ledger.tasks[end.task];
        if (!is_as_launched(end, task)) return never_launched(end.task, "ends");
        const bool ended = task.state == State::ended;
        if (end.outcome == TaskOutcome::resubmitted) {
            return ended ? Finding{}
                         : broken("task {} is resubmitted before its end", number(end.task));
        }
        if (ended) return broken("task {} ends twice", number(end.task));
        if (task.state == State::reported || end.outcome == TaskOutcome::executor_lost) return {};
        return broken("task {} ends as {} without a report", number(end.task),
                      name_of(end.outcome));
    }

private:
    using State = Ledger::Task::State;

    template <class Type>
    static bool is_as_launched(const Type& event, const Ledger::Task& task) {
        return event.stage_id == task.stage_id && event.stage_attempt == task.stage_attempt &&
               event.partition == task.partition && event.executor == task.executor;
    }

    static Finding never_launched(TaskId task, std::string_view verb) {
        return broken("task {} {}, but was not launched for that partition on that executor",
                      number(task), verb);
    }
};

}  // namespace stagesim::invariants
