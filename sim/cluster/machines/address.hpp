#pragma once

#include <algorithm>
#include <span>

#include "stagesim/fault.hpp"

namespace stagesim {

/// An executor on its host, a host's own daemons (no executor), or the driver (no host).
struct Address {
    ExecutorId executor = ExecutorId::none;
    HostId host = HostId::none;
};

/// The cluster manager's master is taken to sit beside the driver.
inline constexpr Address driver_address{.executor = ExecutorId::driver};

inline bool covers(const Party& party, Address address) {
    return party == Party{address.executor} || party == Party{address.host};
}

/// An empty list covers everyone.
inline bool covers(std::span<const Party> parties, Address address) {
    return parties.empty() ||
           std::ranges::any_of(parties, [&](const Party& party) { return covers(party, address); });
}

}  // namespace stagesim
