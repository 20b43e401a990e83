#pragma once

#include "cluster/executor/source_health.hpp"
#include "cluster/rpc/driver_queries.hpp"
#include "cluster/rpc/rpc_bus.hpp"

namespace stagesim {

/// Takes one request to a source in trouble through Spark's time-outs and retries.
class FetchRetries {
public:
    enum class Progress : std::uint8_t { solved, pending, failed };

    FetchRetries(RunContext& run, const RpcBus& bus, const DriverQueries& driver,
                 const SourceHealth& health)
        : run_(run), settings_(run.settings.shuffle), bus_(bus), driver_(driver), health_(health) {}

    /// Brings the request up to the present. If it fails, so has the task's fetch.
    Progress follow(RunningTask& task, TroubledRequest& request);

    /// When connecting fails, a fetcher asks the driver whether the source is still alive.
    [[nodiscard]] bool is_known_dead(ExecutorId reader, const Source& source) const;

    /// Emits the failure, and puts the task's report of it in its fetch.
    void fail(RunningTask& task, ShuffleId shuffle, const Source& source, FetchError error,
              EventId cause);

private:
    Progress fail_attempt(RunningTask& task, TroubledRequest& request, FetchError error,
                          EventId cause);

    RunContext& run_;
    const ShuffleSettings& settings_;
    const RpcBus& bus_;
    const DriverQueries& driver_;
    const SourceHealth& health_;
};

}  // namespace stagesim
