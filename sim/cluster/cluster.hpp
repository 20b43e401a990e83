#pragma once

#include "cluster/backend/driver_endpoint.hpp"
#include "cluster/backend/scheduler_ticks.hpp"
#include "cluster/clock.hpp"
#include "cluster/executor/executors.hpp"
#include "cluster/executor/heartbeats.hpp"
#include "cluster/executor/task_runner.hpp"
#include "cluster/faults/fault_injector.hpp"
#include "cluster/faults/fault_rules.hpp"
#include "cluster/job_submitter.hpp"
#include "cluster/manager/cluster_manager.hpp"
#include "cluster/manager/decommissioning.hpp"
#include "cluster/manager/dynamic_allocation.hpp"
#include "cluster/model.hpp"
#include "cluster/rpc/network.hpp"
#include "cluster/rpc/rpc_bus.hpp"
#include "cluster/shuffle/migration.hpp"
#include "cluster/shuffle/shuffle_fetcher.hpp"
#include "cluster/shuffle/shuffle_files.hpp"
#include "cluster/shuffle/tracker_endpoint.hpp"
#include "cluster/shuffle/tracker_worker.hpp"
#include "cluster/warm_up.hpp"
#include "driver/driver.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

/// The parts of one run. Each owns its state and reaches the others through this.
struct Cluster {
    Cluster(const Model& shared, std::uint64_t run_seed, EventStream& stream)
        : model(shared), settings(shared.settings), seed(run_seed), events(stream) {}
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    const Model& model;
    const Settings& settings;
    const std::uint64_t seed;
    EventStream& events;
    Clock clock{events};

    Network network{*this};
    RpcBus bus{*this};

    // On the driver.
    DriverEndpoint backend{*this};
    Driver driver{model.graph, settings, model.scenario.pools, events, backend};
    SchedulerTicks ticks{*this};
    TrackerEndpoint tracker{*this};
    JobSubmitter jobs{*this};

    // On the executors.
    Executors executors{*this};
    TaskRunner tasks{*this};
    WarmUp warm_up{*this};
    Heartbeats heartbeats{*this};
    TrackerWorkers tracker_workers{*this};
    ShuffleFetcher fetcher{*this};
    ShuffleFiles files{*this};
    Migration migration{*this};

    // Around them.
    ClusterManager manager{*this};
    Decommissioning decommissioning{*this};
    DynamicAllocation allocation{*this};
    FaultRules rules{*this};
    FaultInjector faults{*this};

    [[nodiscard]] Instant now() const { return events.now(); }

    /// Hands a message that has arrived to its endpoint.
    void route(Envelope& envelope);
    /// Tells an executor that its ask has timed out.
    void route_time_out(const Message& request);
};

}  // namespace stagesim
