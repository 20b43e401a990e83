#pragma once

#include <vector>

#include "cluster/clock.hpp"
#include "cluster/per_id.hpp"
#include "stagesim/fault.hpp"

namespace stagesim {

struct Cluster;

/// A standalone master and its workers: starts executors, reports their ends, and replaces them.
class ClusterManager {
public:
    explicit ClusterManager(Cluster& cluster);

    void start();
    /// Dynamic allocation's absolute total. Lowering it kills nothing.
    void set_target(std::int32_t executors);
    /// The application no longer wants this executor, so it is not replaced.
    void give_up(ExecutorId executor);
    void on_registered() { abnormal_exits_ = 0; }

    void report_exit(ExecutorId executor, LossReason reason, Duration delay);
    void kill_soon(ExecutorId executor, LossReason reason);
    /// The driver has missed its heartbeats, and has it killed and replaced.
    void expire(ExecutorId executor);

    /// `how` is a kill_host or decommission fault.
    void kill_host(HostId host, const Fault& how);
    /// The host is about to be taken away, so nothing new starts there.
    void doom(HostId host) { hosts_[host].doomed = true; }
    /// Starts or stops the master's time-out for a worker, as the network demands.
    void review_worker(HostId host);

    [[nodiscard]] bool is_up(HostId host) const { return hosts_.holds(host) && hosts_[host].up; }
    [[nodiscard]] bool is_silent(HostId host) const { return hosts_[host].silent; }
    [[nodiscard]] bool is_doomed(HostId host) const { return hosts_[host].doomed; }
    [[nodiscard]] EventId death(HostId host) const { return hosts_[host].death; }
    /// Those that the master has not yet written off, dead or alive.
    [[nodiscard]] std::vector<ExecutorId> executors_on(HostId host) const;
    [[nodiscard]] bool has_written_off(ExecutorId executor) const {
        return members_[executor].written_off;
    }

private:
    struct Host {
        bool up = false;
        bool silent = false;
        bool doomed = false;
        bool reported = false;  ///< As lost, or about to be.
        EventId death = EventId::none;
        Alarm time_out;
        std::vector<ExecutorId> executors;
    };

    struct Member {
        bool wanted = true;
        bool written_off = false;
    };

    struct Vacancy {
        HostId host;
        std::int32_t places = 1;
    };

    struct Exit {
        ExecutorId executor;
        LossReason reason;
    };

    struct HostLoss {
        HostId host;
        bool reported_as_such;
    };

    ExecutorId spawn(HostId host, std::int32_t cores, std::optional<Duration> warm_up = {});
    void add_planned(std::int32_t position);
    void drain_planned(ExecutorId executor);
    [[nodiscard]] bool more_are_planned() const;
    void top_up(Duration delay, HostId vacated);
    void launch(HostId vacated);
    HostId place(HostId vacated);
    [[nodiscard]] bool is_reachable(HostId host) const;

    void kill(Exit exit);
    void deliver_report(Exit exit);
    void write_off(ExecutorId executor, LossReason reason, bool host_lost);
    void time_out_worker(HostId host);
    void report_host(HostLoss loss);

    Cluster& cluster_;
    PerId<HostId, Host> hosts_;
    PerExecutor<Member> members_;
    std::vector<Vacancy> vacancies_;
    std::vector<Alarm> launches_;
    std::int32_t target_;
    std::int32_t supplied_ = 0;  ///< Running, on their way, or lost with none to replace them.
    std::int32_t planned_added_ = 0;
    std::int32_t abnormal_exits_ = 0;
};

}  // namespace stagesim
