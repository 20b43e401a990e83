#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A task is launched once, reports at most once, and ends once; only `resubmitted` follows an
/// end. A task that does not report can only be lost with its executor.
class TaskLifecycle {
public:
    static constexpr std::string_view name = "task-lifecycle";

    static Finding on(const TaskLaunched& launch, const Ledger& ledger) {
        if (launch.task == ledger.tasks.next_id()) return {};
        return broken("task {} is launched, but the next id is {}", number(launch.task),
                      number(ledger.tasks.next_id()));
    }

    static Finding on(const TaskReported& report, const Ledger& ledger) {
        if (Finding finding = check_alive(report, "reports", ledger)) return finding;
        if (!ledger.tasks.find(report.task)->reported) return {};
        return broken("task {} reports twice", number(report.task));
    }

    static Finding on(const TaskEnded& end, const Ledger& ledger) {
        if (end.outcome == TaskOutcome::resubmitted) {
            if (has_ended(end.task, ledger)) return {};
            return broken("task {} is resubmitted before its end", number(end.task));
        }
        if (Finding finding = check_alive(end, "ends", ledger)) return finding;
        if (ledger.tasks.find(end.task)->reported || end.outcome == TaskOutcome::executor_lost)
            return {};
        return broken("task {} ends as {} without a report", number(end.task),
                      name_of(end.outcome));
    }

private:
    static bool has_ended(TaskId task, const Ledger& ledger) {
        return task < ledger.tasks.next_id() && ledger.tasks.find(task) == nullptr;
    }

    template <class Type>
    static Finding check_alive(const Type& event, const char* verb, const Ledger& ledger) {
        const Ledger::Task* task = ledger.tasks.find(event.task);
        if (task != nullptr && event.stage_id == task->stage_id &&
            event.stage_attempt == task->stage_attempt && event.partition == task->partition &&
            event.executor == task->executor) {
            return {};
        }
        return broken("task {} {}, but {}", number(event.task), verb,
                      has_ended(event.task, ledger)
                          ? "has ended before"
                          : "was not launched for that partition on that executor");
    }
};

}  // namespace stagesim::invariants
