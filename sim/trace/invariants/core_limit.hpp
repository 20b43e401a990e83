#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// No executor runs more tasks than it has cores for. A task's report frees its cores.
class CoreLimit {
public:
    static constexpr std::string_view name = "core-limit";

    void on(const ExecutorAdded& added, const Ledger&) { free_[added.executor] = added.cores; }
    void on(const TaskReported& report, const Ledger& ledger) { release(report.task, ledger); }
    void on(const TaskEnded& end, const Ledger& ledger) { release(end.task, ledger); }

    Finding on(const TaskLaunched& launch, const Ledger& ledger) {
        std::int32_t& free = free_[launch.executor];
        free -= ledger.settings.task_cpus;
        if (free >= 0) return {};
        return broken("task {} is launched on executor {}, which has {} free cores",
                      number(launch.task), number(launch.executor),
                      free + ledger.settings.task_cpus);
    }

private:
    void release(TaskId id, const Ledger& ledger) {
        const Ledger::Task* task = ledger.tasks.find(id);
        if (task != nullptr && !task->reported) free_[task->executor] += ledger.settings.task_cpus;
    }

    ById<ExecutorId, std::int32_t> free_;
};

}  // namespace stagesim::invariants
