#pragma once

#include <optional>
#include <vector>

#include "cluster/backend/driver_endpoint.hpp"
#include "cluster/backend/job_submitter.hpp"
#include "cluster/executor/processes.hpp"
#include "cluster/manager/cluster_manager.hpp"
#include "cluster/manager/vacancies.hpp"

namespace stagesim {

/// What a manager works with: the machines, the executors' processes and the driver's.
struct ManagedParts {
    Hosts& hosts;
    const Network& network;
    RpcBus& bus;
    const Executors& executors;
    Processes& processes;
    DriverEndpoint& endpoint;
    JobSubmitter& application;
};

/// Spark's own Master, with a Worker on each host and always another host to be had.
class StandaloneManager : public ClusterManager {
public:
    StandaloneManager(RunContext& run, ManagedParts parts);

    void start() override;
    void give_notice(HostId host) override;
    void fail_host(HostId host, HostFailure how) override;
    void review_host(HostId host) override;
    [[nodiscard]] std::vector<ExecutorId> executors_on(HostId host) const override {
        return workers_[host].executors;
    }

    void request_total(std::int32_t executors) override;
    void give_up(ExecutorId executor) override;
    void kill(ExecutorId executor, LossReason reason) override;
    void kill_and_replace(ExecutorId executor) override;
    void on_drained(ExecutorId /*executor*/) override {}

protected:
    /// Starts a process that has not yet spoken to the driver.
    ExecutorId spawn(const PlannedExecutor& planned);
    /// Makes it ready at once, as those are that an application begins with.
    void admit(ExecutorId executor);
    /// Whether an executor that is lost now gets another in its place.
    [[nodiscard]] virtual bool replaces_losses() const;

    RunContext& run() const { return run_; }
    [[nodiscard]] const ManagedParts& parts() const { return parts_; }

private:
    struct Worker {
        bool reported = false;    ///< As lost, or about to be.
        bool had_notice = false;  ///< Its executors were given up then, and await replacements.
        Alarm time_out;
        std::vector<ExecutorId> executors;
        std::vector<ExecutorId> lingering;  ///< Written off before their process had ended.
    };

    struct Member {
        bool wanted = true;
        bool place_freed = false;
        bool written_off = false;
    };

    struct Ending {
        ExecutorId executor;
        LossReason reason;
    };

    struct HostLoss {
        HostId host;
        bool reported_as_host;
    };

    void top_up(Duration delay, HostId vacated);
    void free_place_of(ExecutorId executor);
    void launch(HostId vacated);
    [[nodiscard]] bool is_reachable(HostId host) const;
    [[nodiscard]] bool is_usable(HostId host) const;

    void on_exit(const ProcessExit& exit);
    void carry_out_kill(Ending ending);
    void hear_of_exit(Ending ending);
    bool is_one_exit_too_many();
    void write_off(ExecutorId executor, LossReason reason, bool host_lost);
    void take_down(HostId host, bool silently);
    void time_out_worker(HostId host);
    void report_host(HostLoss loss);

    RunContext& run_;
    ManagedParts parts_;
    ById<HostId, Worker> workers_;
    ById<ExecutorId, Member> members_;
    Vacancies vacancies_;
    std::vector<Alarm> launches_;  // Those that a lower total may still call off.
    std::int32_t target_;
    std::int32_t supplied_;            // Running, on their way, or lost with none to replace them.
    std::int32_t abnormal_exits_ = 0;  // Since a process last started.
    Instant starting_until_;           // A replacement's process runs, but has not yet registered.
};

}  // namespace stagesim
