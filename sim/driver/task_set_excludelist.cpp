#include "driver/task_set_excludelist.hpp"

#include "driver/lookup.hpp"

namespace stagesim::scheduler {

void TaskSetExcludelist::update_for_failed_task(ExecutorId executor, std::int32_t index) {
    const ExclusionSettings& limits = context_.settings.exclusion;
    const HostId host = context_.executors[executor].host;
    ExecutorFailures& on_executor = executors_[executor];
    HostFailures& on_host = hosts_[host];
    TaskFailures& of_task = on_executor.by_index[index];
    of_task = {of_task.count + 1, context_.now()};
    on_executor.last_cause = context_.events.cause();
    ++on_host.by_index[index];
    has_failures_[host] = true;

    if (excluded_executors_[executor]) return;
    if (std::ssize(on_executor.by_index) < limits.stage_failed_tasks_per_executor) return;
    excluded_executors_[executor] = true;
    const CauseScope scope(context_.events,
                           context_.events.emit(ExecutorExcludedForStage{
                               executor, attempt_.node, attempt_.stage, attempt_.attempt}));

    if (excluded_hosts_[host]) return;
    if (++on_host.excluded_executors < limits.stage_failed_executors_per_node) return;
    excluded_hosts_[host] = true;
    context_.events.emit(
        HostExcludedForStage{host, attempt_.node, attempt_.stage, attempt_.attempt});
}

bool TaskSetExcludelist::bars_task(Place place, std::int32_t index) const {
    if (!may_bar(place.host)) return false;
    const ExclusionSettings& limits = context_.settings.exclusion;
    const std::int32_t* on_host = lookup(hosts_.at(place.host).by_index, index);
    if (on_host == nullptr) return false;
    if (*on_host >= limits.task_attempts_per_node) return true;
    const ExecutorFailures* on_executor = lookup(executors_, place.executor);
    if (on_executor == nullptr) return false;
    const TaskFailures* of_task = lookup(on_executor->by_index, index);
    return of_task != nullptr && of_task->count >= limits.task_attempts_per_executor;
}

}  // namespace stagesim::scheduler
