#pragma once

#include <vector>

#include <boost/container/small_vector.hpp>

#include "cluster/shuffle/map_statuses.hpp"
#include "stagesim/time.hpp"

namespace stagesim {

/// A snapshot in one executor's cache, with what its tasks have worked out from it.
struct CachedStatuses : RefCounted<CachedStatuses> {
    using Shared = boost::intrusive_ptr<CachedStatuses>;

    MapStatuses::Shared statuses;
    Sources* sources = nullptr;  ///< For the width of the last reader.
    std::int64_t remote_bytes = 0;
    bool has_fetched = false;  ///< So connections to its sources are open.
};

/// A request to one source that is not going well.
struct TroubledRequest {
    enum class Phase : std::uint8_t { waiting_to_connect, connecting, receiving };

    ShuffleId shuffle = ShuffleId::none;
    Source source;
    std::int32_t attempt = 0;
    Phase phase = Phase::waiting_to_connect;
    Instant deadline;
};

struct FetchState {
    boost::container::small_vector<CachedStatuses::Shared, 2>
        inputs;            ///< One per parent located so far.
    Instant transfer_end;  ///< Of all that the sources could deliver at first.
    Instant retries_end;   ///< Of what came late, from sources that have recovered.
    /// Troubles that begin after this event come too late to matter.
    EventId exposed_until = EventId::none;
    std::vector<TroubledRequest> troubles;
    bool more_troubles = false;  ///< Than are being followed.
};

}  // namespace stagesim
