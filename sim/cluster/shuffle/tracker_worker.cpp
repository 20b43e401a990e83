#include "cluster/shuffle/tracker_worker.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"

namespace stagesim {

bool TrackerWorkers::locate(RunningTask& task, ShuffleId shuffle) {
    const auto& cache = workers_[task.executor].cache;
    const auto found = std::ranges::lower_bound(cache, shuffle, {}, &Cached::shuffle);
    if (found == cache.end() || found->shuffle != shuffle) [[unlikely]] {
        miss(task, shuffle);
        return false;
    }
    task.fetch.inputs.push_back(found->entry);
    return true;
}

void TrackerWorkers::stop_waiting(const RunningTask& task) {
    std::erase_if(workers_[task.executor].waiters,
                  [&](const Waiter& waiter) { return waiter.task == &task; });
}

void TrackerWorkers::on_reply(ExecutorId executor, const MapStatuses::Shared& statuses) {
    Worker& worker = workers_[executor];
    const ShuffleId shuffle = statuses->shuffle;
    take_waiters(worker, shuffle);
    // Stored whatever its age: a stale reply can land after the cache was cleared.
    const CachedStatuses::Shared entry = new CachedStatuses;
    entry->statuses = statuses;
    worker.cache.insert(std::ranges::lower_bound(worker.cache, shuffle, {}, &Cached::shuffle),
                        {shuffle, entry});
    const EventId filled = cluster_.events.emit_cause(
        TrackerCacheFilled{.executor = executor, .shuffle = shuffle, .epoch = worker.epoch});

    if (statuses->is_complete() && !cluster_.tracker.is_destroyed_broadcast(*statuses)) {
        for (RunningTask* task : woken_) {
            cluster_.events.set_cause(filled);
            cluster_.tasks.locate_inputs(*task);
        }
        return;
    }
    clear(executor, shuffle);
    for (RunningTask* task : woken_) {
        cluster_.events.set_cause(cluster_.tracker.last_removal(shuffle));
        cluster_.events.emit_cause(FetchFailed{.task = task->id,
                                               .executor = executor,
                                               .shuffle = shuffle,
                                               .error = FetchError::missing_location});
        cluster_.tasks.fail(*task,
                            {.outcome = TaskOutcome::metadata_fetch_failed, .shuffle = shuffle});
    }
}

/// Only the task that asked fails, with an ordinary exception. The next in line asks anew.
void TrackerWorkers::on_time_out(ExecutorId executor, ShuffleId shuffle) {
    Worker& worker = workers_[executor];
    take_waiters(worker, shuffle);
    if (woken_.empty()) return;
    cluster_.tasks.fail(*woken_.front(), {.outcome = TaskOutcome::exception});
    if (woken_.size() > 1) ask(executor, shuffle);
    for (RunningTask* task : std::span(woken_).subspan(1))
        worker.waiters.push_back({shuffle, task});
}

void TrackerWorkers::miss(RunningTask& task, ShuffleId shuffle) {
    Worker& worker = workers_[task.executor];
    cluster_.events.emit_cause(TrackerCacheMissed{
        .executor = task.executor, .shuffle = shuffle, .epoch = worker.epoch, .task = task.id});
    if (std::ranges::find(worker.waiters, shuffle, &Waiter::shuffle) == worker.waiters.end()) {
        ask(task.executor, shuffle);
    }
    worker.waiters.push_back({shuffle, &task});
}

void TrackerWorkers::ask(ExecutorId executor, ShuffleId shuffle) {
    Message request = to_driver(MessageKind::get_map_output_statuses, executor);
    request.shuffle = shuffle;
    cluster_.bus.ask(request, cluster_.settings.rpc.ask_timeout);
    workers_[executor].waiters.push_back({shuffle, nullptr});
}

void TrackerWorkers::take_waiters(Worker& worker, ShuffleId shuffle) {
    woken_.clear();
    for (const Waiter& waiter : worker.waiters) {
        if (waiter.shuffle == shuffle && waiter.task != nullptr) woken_.push_back(waiter.task);
    }
    std::erase_if(worker.waiters, [&](const Waiter& waiter) { return waiter.shuffle == shuffle; });
}

void TrackerWorkers::clear(ExecutorId executor, ShuffleId gap_in) {
    Worker& worker = workers_[executor];
    if (worker.cache.empty()) return;
    worker.cache.clear();
    cluster_.events.emit(
        TrackerCacheCleared{.executor = executor, .shuffle = gap_in, .epoch = worker.epoch});
}

}  // namespace stagesim
