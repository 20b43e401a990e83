#include "cluster/executor/task_runner.hpp"

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

Message status_update(const RunningTask& task, TaskState state) {
    return {.message = MessageKind::status_update,
            .state = state,
            .from = task.executor,
            .to = ExecutorId::driver,
            .task = task.id,
            .stage = task.node,
            .partition = task.partition};
}

/// A lost result is the driver's discovery: the executor has seen a success.
TaskState state_for(TaskOutcome outcome) {
    if (outcome == TaskOutcome::success || outcome == TaskOutcome::result_lost) {
        return TaskState::finished;
    }
    return outcome == TaskOutcome::killed ? TaskState::killed : TaskState::failed;
}

}  // namespace

std::vector<RunningTask*> TaskRunner::running_on(ExecutorId executor) const {
    std::vector<RunningTask*> running = threads_[executor];
    std::erase_if(running, [](const RunningTask* task) { return task->phase == Phase::over; });
    return running;
}

void TaskRunner::launch(const Message& message, const TaskDescription& description) {
    const Model& model = cluster_.model;
    RunningTask& task = take_thread(message.to);
    task.id = message.task;
    task.node = message.stage;
    task.partition = message.partition;
    task.executor = message.to;
    task.description = description;
    task.fate = TaskOutcome::success;
    task.fate_cause = EventId::none;
    task.work = Random(cluster_.seed, Purpose::task_duration,
                       model.stage_keys[index_of(task.node)] + task.partition)
                    .draw(model.stage(task.node).duration, task.partition);

    cluster_.bus.send(status_update(task, TaskState::running));
    cluster_.tracker_workers.update_epoch(task.executor, description.epoch);
    if (model.faults.watches_tasks) cluster_.rules.judge(task);

    const Instant ready = cluster_.warm_up.ready_at(task, cluster_.now());
    if (ready == cluster_.now()) return locate_inputs(task);
    task.phase = Phase::warming_up;
    wake_at(task, ready);
}

void TaskRunner::kill(ExecutorId executor, TaskId task) {
    // A task that has reported is gone; its FINISHED has crossed the kill on the wire.
    for (RunningTask* running : running_on(executor)) {
        if (running->id == task) return fail(*running, {.outcome = TaskOutcome::killed});
    }
}

void TaskRunner::locate_inputs(RunningTask& task) {
    const Graph& graph = cluster_.model.graph;
    const std::vector<NodeId>& parents = graph[task.node].parents;
    if (parents.empty()) return compute(task);
    task.phase = Phase::locating;
    while (task.fetch.inputs.size() < parents.size()) {
        const ShuffleId shuffle = graph[parents[task.fetch.inputs.size()]].shuffle;
        if (!cluster_.tracker_workers.locate(task, shuffle)) return;
    }
    if (task.fate == TaskOutcome::fetch_failed) return compute(task);
    task.phase = Phase::fetching;
    cluster_.fetcher.start(task);
}

void TaskRunner::compute(RunningTask& task) {
    task.phase = Phase::computing;
    const double slowdown = cluster_.executors[task.executor].slowdown;
    wake_at(task, cluster_.now() + (slowdown == 1 ? task.work : scaled(task.work, slowdown)));
}

void TaskRunner::fail(RunningTask& task, const TaskResult& result) {
    cluster_.clock.cancel(task.alarm);
    report(task, {result, cluster_.events.cause()});
}

void TaskRunner::wake_at(RunningTask& task, Instant due) {
    task.due = due;
    task.alarm = cluster_.clock.at<&TaskRunner::wake>(due, this, &task);
}

void TaskRunner::expect_launch(ExecutorId executor, Lead lead) const {
    const Executor& process = cluster_.executors[executor];
    cluster_.tracker_workers.expect_use(executor, lead);
    if (lead == Lead::far) {
        prefetch_all(process);
        cluster_.fetcher.expect_use(executor);
    } else if (process.spare_task != nullptr) {
        prefetch_all(*process.spare_task);
    }
}

void TaskRunner::expect(const RunningTask* task, Lead lead) const {
    if (lead == Lead::near) return;
    prefetch(&cluster_.executors[task->executor].spare_task);
    cluster_.bus.expect_use(task->executor);
}

void TaskRunner::pause(ExecutorId executor) {
    const Executor& process = cluster_.executors[executor];
    for (RunningTask* task : running_on(executor)) {
        cluster_.clock.cancel(task->alarm);
        if (task->phase != Phase::computing) continue;
        task->work = scaled(task->due - cluster_.now(), 1 / process.slowdown);
    }
}

void TaskRunner::resume(ExecutorId executor) {
    for (RunningTask* task : running_on(executor)) {
        if (task->phase == Phase::computing) {
            compute(*task);
        } else if (task->phase != Phase::locating) {
            wake_at(*task, std::max(task->due, cluster_.now()));
        }
    }
}

void TaskRunner::abandon_all(ExecutorId executor) {
    for (RunningTask* task : std::exchange(threads_[executor], {})) {
        cluster_.clock.cancel(task->alarm);
        if (task->phase != Phase::over) retire(*task);
        tasks_.give_back(*task);
    }
    cluster_.executors[executor].spare_task = nullptr;
}

RunningTask& TaskRunner::take_thread(ExecutorId executor) {
    RunningTask*& spare = cluster_.executors[executor].spare_task;
    if (spare != nullptr) [[likely]]
        return *std::exchange(spare, spare->next_spare);
    return *threads_[executor].emplace_back(&tasks_.take());
}

void TaskRunner::wake(RunningTask* task) {
    if (task->phase == Phase::computing) [[likely]]
        return finish(*task);
    if (task->phase == Phase::fetching) return cluster_.fetcher.advance(*task);
    locate_inputs(*task);
}

void TaskRunner::finish(RunningTask& task) {
    if (task.fate == TaskOutcome::fetch_failed) return cluster_.fetcher.fail_as_planned(task);
    if (task.description.writes_shuffle && task.fate != TaskOutcome::exception) {
        cluster_.files.write(task.executor, {task.node, task.partition, task.id});
    }
    report(task, {{.outcome = task.fate}, task.fate_cause});
}

void TaskRunner::report(RunningTask& task, const TaskReport& report) {
    Envelope& envelope = cluster_.bus.send(status_update(task, state_for(report.result.outcome)));
    envelope.report = report;
    envelope.report.result.task = task.id;
    cluster_.driver.expect_report(task.id, task.executor);
    retire(task);
}

void TaskRunner::retire(RunningTask& task) {
    if (task.phase == Phase::locating) cluster_.tracker_workers.stop_waiting(task);
    if (task.phase == Phase::fetching) cluster_.fetcher.stop(task);
    if (task.phase != Phase::computing || task.fate == TaskOutcome::fetch_failed) {
        task.fetch.inputs.clear();
    }
    task.phase = Phase::over;
    task.next_spare = std::exchange(cluster_.executors[task.executor].spare_task, &task);
}

}  // namespace stagesim
