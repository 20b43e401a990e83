#pragma once

#include <optional>
#include <set>

#include "cluster/backend/driver_endpoint.hpp"
#include "cluster/backend/executor_monitor.hpp"

namespace stagesim {

/// Spark's ExecutorAllocationManager. Like that, it learns what is pending from events.
class DynamicAllocation : public ObserverOf<DynamicAllocation> {
public:
    explicit DynamicAllocation(RunContext& run, DriverEndpoint& endpoint);

    void on(const Record& record, const StageCreated& created);
    void on(const Record& record, const StageSubmitted& submitted);
    void on(const Record& record, const StageCompleted& completed);
    void on(const Record& record, const StageFailed& failed);
    void on(const Record& record, const StageRemoved& removed);
    void on(const Record& record, const TaskLaunched& launched);
    void on(const Record& record, const TaskEnded& ended);
    void on(const Record& record, const TaskSpeculatable& speculatable);
    void on(const Record& record, const TimerSet& timer);
    void on(const Record& record, const MapOutputRegistered& registered);
    void on(const Record& record, const MapOutputMigrated& migrated);
    void on(const Record& record, const ExecutorAdded& added);
    void on(const Record& record, const ExecutorRemoved& removed);

private:
    struct Demand {
        ShuffleId shuffle = ShuffleId::none;
        std::int32_t attempt = -1;  ///< The one that is running, if any.
        std::int64_t pending = 0;
        std::set<std::int32_t> speculatable;
    };

    void close_attempt(StageId stage);
    void demand_changed();
    void tick_by(Instant earliest);
    void tick();
    [[nodiscard]] std::int32_t needed() const;
    void adjust_target();
    [[nodiscard]] bool has_surplus() const;
    void release_expired();

    RunContext& run_;
    DriverEndpoint& endpoint_;
    ExecutorMonitor monitor_;
    ById<StageId, Demand> stages_;
    std::set<TaskId> speculative_tasks_;
    std::int64_t pending_ = 0;
    std::int64_t pending_speculative_ = 0;
    std::int64_t running_ = 0;
    bool blocked_by_exclusion_ = false;

    bool initializing_ = true;
    std::int32_t target_;
    std::int64_t step_ = 1;
    std::optional<Instant> add_time_;
    Alarm tick_;
    std::optional<Instant> tick_due_;
};

}  // namespace stagesim
