#pragma once

#include "cluster/executor/running_task.hpp"
#include "cluster/per_id.hpp"
#include "kernel/recycler.hpp"

namespace stagesim {

struct Cluster;

/// Takes each task through its phases: warm up, locate its inputs, fetch them, compute, report.
class TaskRunner {
public:
    explicit TaskRunner(Cluster& cluster) : cluster_(cluster) {}

    void add(ExecutorId executor) { threads_.make(executor); }
    [[nodiscard]] std::vector<RunningTask*> running_on(ExecutorId executor) const;

    void launch(const Message& message, const TaskDescription& description);
    void kill(ExecutorId executor, TaskId task);

    /// Goes on to the next input whose map statuses the task lacks, or else to the fetch.
    void locate_inputs(RunningTask& task);
    void compute(RunningTask& task);
    /// Ends the task now, because of the stream's current cause.
    void fail(RunningTask& task, const TaskResult& result);
    /// Looks at the task again at that instant.
    void wake_at(RunningTask& task, Instant due);

    void expect_launch(ExecutorId executor, Lead lead) const;
    void expect(const RunningTask* task, Lead lead) const;

    void pause(ExecutorId executor);
    void resume(ExecutorId executor);
    /// The process has died; its tasks report nothing.
    void abandon_all(ExecutorId executor);

private:
    using Phase = RunningTask::Phase;

    RunningTask& take_thread(ExecutorId executor);
    void wake(RunningTask* task);
    void finish(RunningTask& task);
    void report(RunningTask& task, const TaskReport& report);
    void retire(RunningTask& task);

    Cluster& cluster_;
    Recycler<RunningTask> tasks_;
    PerExecutor<std::vector<RunningTask*>> threads_;  ///< Those whose task is over too.
};

}  // namespace stagesim
