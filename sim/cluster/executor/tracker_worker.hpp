#pragma once

#include <span>
#include <vector>

#include "cluster/executor/executors.hpp"
#include "cluster/rpc/driver_queries.hpp"
#include "cluster/rpc/rpc_bus.hpp"

namespace stagesim {

/// Hears how a task's wait for map statuses has ended.
class LocationListener {
public:
    virtual ~LocationListener() = default;
    /// They are in the cache, so the task can look again.
    virtual void on_statuses_cached(RunningTask& task) = 0;
    /// The stream's current cause says why.
    virtual void on_locating_failed(RunningTask& task, const TaskResult& result) = 0;
};

/// Works each executor's cache of map statuses: a newer epoch clears it, and one request at a time
/// is in flight for a shuffle.
class TrackerWorker {
public:
    TrackerWorker(RunContext& run, RpcBus& bus, const DriverQueries& driver, Executors& executors,
                  LocationListener& listener);

    /// A task starts that carries this epoch.
    void update_epoch(ExecutorId executor, std::int32_t epoch) {
        TrackerCache& cache = executors_[executor].tracker;
        if (epoch <= cache.epoch) return;
        cache.epoch = epoch;
        clear(executor, ShuffleId::none);
    }

    /// Adds the shuffle's statuses to the task's inputs. On a miss it returns false, and the task
    /// waits for the listener's call.
    bool locate(RunningTask& task, ShuffleId shuffle);
    void stop_waiting(const RunningTask& task);

private:
    void on_reply(Envelope& reply);
    void on_time_out(const Message& request);
    [[gnu::noinline]] void miss(RunningTask& task, ShuffleId shuffle);
    void ask(ExecutorId executor, ShuffleId shuffle);
    std::span<RunningTask* const> take_waiters(TrackerCache& cache, ShuffleId shuffle);
    [[gnu::noinline]] void clear(ExecutorId executor, ShuffleId gap_in);

    RunContext& run_;
    RpcBus& bus_;
    const DriverQueries& driver_;
    Executors& executors_;
    LocationListener& listener_;
    std::vector<RunningTask*> woken_;
};

}  // namespace stagesim
