#pragma once

#include <vector>

#include "cluster/machines/links.hpp"
#include "cluster/rpc/rpc_bus.hpp"
#include "driver/driver.hpp"
#include "events/by_id.hpp"
#include "kernel/ring.hpp"

namespace stagesim {

/// MapOutputTrackerMasterEndpoint, its queue `mapOutputRequests` and the dispatcher threads.
class TrackerEndpoint {
public:
    TrackerEndpoint(RunContext& run, Links& links, RpcBus& bus, const Driver& driver);

private:
    struct Request {
        ShuffleId shuffle = ShuffleId::none;
        ExecutorId executor = ExecutorId::none;
        AskRef ask;
        EventId queued = EventId::none;
    };

    struct Dispatcher {
        Request request;
        MapStatuses::Shared answer;
    };

    struct Serialized {
        MapStatuses::Shared statuses;
        Instant ready;  ///< Other dispatchers wait for the one that serialises.
    };

    void on_request(const Envelope& request);
    void dispatch_waiting();
    const Serialized& serialize(ShuffleId shuffle);
    void answer(std::int32_t thread);

    RunContext& run_;
    Links& links_;
    RpcBus& bus_;
    const Driver& driver_;
    Ring<Request> map_output_requests_;
    std::vector<Dispatcher> dispatchers_;
    std::vector<std::int32_t> idle_threads_;
    ById<ShuffleId, Serialized> shuffles_;
};

}  // namespace stagesim
