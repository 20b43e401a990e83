#pragma once

#include <vector>

#include <boost/container/small_vector.hpp>

#include "cluster/executor/running_task.hpp"
#include "cluster/per_id.hpp"

namespace stagesim {

struct Cluster;

/// Each executor's MapOutputTrackerWorker: a cache of map statuses that a newer epoch clears,
/// with one request in flight per shuffle.
class TrackerWorkers {
public:
    explicit TrackerWorkers(Cluster& cluster) : cluster_(cluster) {}

    void add(ExecutorId executor) { workers_.make(executor); }
    void forget(ExecutorId executor) {
        workers_[executor].cache.clear();
        workers_[executor].waiters.clear();
    }

    /// A task starts that carries this epoch.
    void update_epoch(ExecutorId executor, std::int32_t epoch) {
        if (epoch <= workers_[executor].epoch) return;
        workers_[executor].epoch = epoch;
        clear(executor, ShuffleId::none);
    }

    /// Adds the shuffle's statuses to the task's inputs. On a miss it returns false, and the
    /// task is taken up again when the reply comes.
    bool locate(RunningTask& task, ShuffleId shuffle);
    void stop_waiting(const RunningTask& task);

    void expect_use(ExecutorId executor, Lead lead) const {
        if (lead == Lead::far) return prefetch_all(workers_[executor]);
        const auto& cache = workers_[executor].cache;
        if (cache.size() > 2) return;  // There is no telling which will be read.
        for (const Cached& cached : cache) prefetch_all(*cached.entry);
    }

    void on_reply(ExecutorId executor, const MapStatuses::Shared& statuses);
    void on_time_out(ExecutorId executor, ShuffleId shuffle);

private:
    struct Cached {
        ShuffleId shuffle;
        CachedStatuses::Shared entry;
    };

    /// `task` is null for the request itself, which outlives a waiter that is killed.
    struct Waiter {
        ShuffleId shuffle;
        RunningTask* task;
    };

    struct Worker {
        std::int32_t epoch = 0;
        boost::container::small_vector<Cached, 2> cache;  ///< By shuffle.
        std::vector<Waiter> waiters;
    };

    void miss(RunningTask& task, ShuffleId shuffle);
    void ask(ExecutorId executor, ShuffleId shuffle);
    void take_waiters(Worker& worker, ShuffleId shuffle);
    void clear(ExecutorId executor, ShuffleId gap_in);

    Cluster& cluster_;
    PerExecutor<Worker> workers_;
    std::vector<RunningTask*> woken_;
};

}  // namespace stagesim
