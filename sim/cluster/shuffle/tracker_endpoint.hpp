#pragma once

#include <list>
#include <vector>

#include "cluster/per_id.hpp"
#include "cluster/rpc/envelope.hpp"

namespace stagesim {

struct Cluster;

/// MapOutputTrackerMasterEndpoint, its queue `mapOutputRequests` and the dispatcher threads.
class TrackerEndpoint : public ObserverOf<TrackerEndpoint> {
public:
    explicit TrackerEndpoint(Cluster& cluster);

    void on_request(const Envelope& request);

    /// A large reply is a broadcast, which the driver destroys when the statuses change.
    [[nodiscard]] bool is_destroyed_broadcast(const MapStatuses& statuses) const;
    [[nodiscard]] EventId last_removal(ShuffleId shuffle) const {
        return shuffles_[shuffle].last_removal;
    }

    void on(const Record& record, const MapOutputsRemoved& removed) {
        shuffles_[removed.shuffle].last_removal = record.id;
    }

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
        EventId last_removal = EventId::none;
    };

    void dispatch_waiting();
    const Serialized& serialize(ShuffleId shuffle);
    void answer(std::int32_t thread);

    Cluster& cluster_;
    std::list<Request> map_output_requests_;
    std::vector<Dispatcher> dispatchers_;
    std::vector<std::int32_t> idle_threads_;
    PerId<ShuffleId, Serialized> shuffles_;
};

}  // namespace stagesim
