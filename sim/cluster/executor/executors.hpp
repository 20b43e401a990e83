#pragma once

#include <optional>
#include <vector>

#include "cluster/executor/running_task.hpp"
#include "cluster/per_id.hpp"
#include "cluster/rpc/network.hpp"

namespace stagesim {

struct Cluster;

/// An executor's process, as it really is. The driver's view of it is in DriverEndpoint.
struct Executor {
    HostId host = HostId::none;
    std::int32_t cores = 0;
    bool alive = true;
    std::int32_t freezes = 0;
    double slowdown = 1;
    EventId trouble = EventId::none;    ///< Its exit, or the fault that froze it.
    EventId out_since = EventId::none;  ///< The freeze that it died in, or else the same.
    RunningTask* spare_task = nullptr;

    [[nodiscard]] bool is_frozen() const { return freezes > 0; }
};

/// Starts, stops, freezes and slows executor processes.
class Executors {
public:
    explicit Executors(Cluster& cluster) : cluster_(cluster) {}

    Executor& operator[](ExecutorId executor) { return processes_[executor]; }
    const Executor& operator[](ExecutorId executor) const { return processes_[executor]; }

    [[nodiscard]] std::int32_t started() const { return number(processes_.next_id()); }
    [[nodiscard]] bool is_alive(ExecutorId executor) const {
        return processes_.holds(executor) && processes_[executor].alive;
    }
    /// Ascending.
    [[nodiscard]] const std::vector<ExecutorId>& live() const { return live_; }
    [[nodiscard]] Address address(ExecutorId executor) const {
        return executor == ExecutorId::driver ? driver_address
                                              : Address{executor, processes_[executor].host};
    }

    /// A new process with the next id. It has not yet spoken to the driver.
    ExecutorId spawn(HostId host, std::int32_t cores, std::optional<Duration> warm_up = {});
    void register_with_driver(ExecutorId executor);
    void on_registered(ExecutorId executor);

    /// The process ends, and its worker reports that after the delay.
    void exit(ExecutorId executor, LossReason reason,
              Duration report_after = Fault{}.detected_after);
    /// The process ends and nobody is told. Returns the event.
    EventId vanish(ExecutorId executor, LossReason reason);

    void freeze(ExecutorId executor);
    void thaw(ExecutorId executor);
    void slow_down(ExecutorId executor, double factor);
    void speed_up(ExecutorId executor, double factor);

private:
    void apply_slowdowns(ExecutorId executor);

    Cluster& cluster_;
    PerExecutor<Executor> processes_;
    std::vector<ExecutorId> live_;
    std::vector<std::pair<ExecutorId, double>> slowdowns_;
};

}  // namespace stagesim
