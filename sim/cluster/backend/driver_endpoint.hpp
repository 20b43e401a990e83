#pragma once

#include "cluster/backend/idle_executors.hpp"
#include "cluster/clock.hpp"
#include "cluster/rpc/envelope.hpp"
#include "driver/scheduler_backend.hpp"

namespace stagesim {

struct Cluster;

/// Spark's CoarseGrainedSchedulerBackend: it keeps count of executors and free cores, turns
/// messages into the driver's inputs, and the driver's decisions into messages.
class DriverEndpoint final : public SchedulerBackend {
public:
    explicit DriverEndpoint(Cluster& cluster) : cluster_(cluster) {}

    void add(ExecutorId executor);

    void on_register(const Envelope& request);
    /// Registers an executor without a message: those at time 0, and recorded ones.
    void register_executor(ExecutorId executor);
    void on_launched(ExecutorId executor);
    void on_status_update(const Envelope& envelope);
    void on_decommissioning(ExecutorId executor, bool whole_host);
    void on_disconnected(ExecutorId executor);

    /// The cluster manager or the heartbeat sweep says that the executor is gone. A kill or a
    /// decommission that was pending overrides the reason.
    void remove(ExecutorId executor, LossReason reason, bool host_lost = false);
    /// Asks the cluster manager to kill it. Its tasks' failures will not count.
    void kill(ExecutorId executor, LossReason reason);
    /// Dynamic allocation gives it up, by a kill or by decommissioning.
    void release_idle(ExecutorId executor);
    /// It gets no more tasks, and leaves when it has none.
    void drain(ExecutorId executor);

    void expect_report(ExecutorId executor) const {
        prefetch(&executors_[executor]);
        idle_.expect_use(executor);
    }

    void offer_all();
    void stop_offering() { offering_ = false; }

    [[nodiscard]] bool is_registered(ExecutorId executor) const {
        return executors_[executor].registered;
    }
    /// Registered, and not on its way out.
    [[nodiscard]] bool is_active(ExecutorId executor) const { return executors_[executor].active; }
    [[nodiscard]] std::int32_t active_count() const { return active_count_; }
    [[nodiscard]] bool has_free_cores() const { return idle_.size() > 0; }
    [[nodiscard]] EventId last_removal() const { return last_removal_; }
    /// Of any one task or stage.
    [[nodiscard]] std::int32_t most_attempts() const { return most_attempts_; }
    /// What a fetcher learns when it asks whether a source's block manager is still registered.
    [[nodiscard]] bool has_written_off(ExecutorId executor) const;

    void launch_task(const TaskLaunched& launch, bool writes_shuffle) override;
    void kill_task(const TaskKillRequested& kill) override;
    void revive_offers() override;
    void set_timer(const TimerSet& timer) override;
    void kill_executors(const ExecutorKillRequested& kill) override;

private:
    class ClusterOffer;

    struct ExecutorData {
        std::int32_t free_cores = 0;
        bool registered = false;
        bool active = false;
        bool disconnected = false;
        bool decommissioning = false;
        bool whole_host = false;
        LossReason pending = LossReason::none;
        Instant blamed{Duration{-1}};  ///< By a fetch failure.
    };

    void deactivate(ExecutorId executor);
    void offer(ExecutorId executor);
    void note_room(ExecutorId executor);
    void leave_if_drained(ExecutorId executor);
    void fire_timer(TimerId timer);

    Cluster& cluster_;
    PerExecutor<ExecutorData> executors_;
    IdleExecutors idle_;
    std::vector<ExecutorId> offered_;
    std::int32_t active_count_ = 0;
    std::int64_t launches_ = 0;
    std::int32_t most_attempts_ = 0;
    bool offering_ = true;
    Alarm revive_;
    EventId last_removal_ = EventId::none;
};

}  // namespace stagesim
