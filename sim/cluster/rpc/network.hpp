#pragma once

#include <map>
#include <span>

#include "stagesim/fault.hpp"

namespace stagesim {

struct Cluster;

/// An executor on its host, a host's own daemons (no executor), or the driver (no host).
struct Address {
    ExecutorId executor = ExecutorId::none;
    HostId host = HostId::none;
};

/// The cluster manager's master is taken to sit beside the driver.
inline constexpr Address driver_address{.executor = ExecutorId::driver};

bool covers(const Party& party, Address address);
/// An empty list covers everyone.
bool covers(std::span<const Party> parties, Address address);

/// Who can reach whom.
class Network {
public:
    struct Cut {
        std::int32_t id = 0;
        Party side;
        std::span<const Party> others;
        bool resets = false;  ///< Connections across it fail at once, where they would stall.
        EventId cause = EventId::none;
    };

    explicit Network(Cluster& cluster) : cluster_(cluster) {}

    void cut(const Cut& cut);
    void heal(const Party& side, std::int32_t id);

    /// Null if the two can reach each other.
    [[nodiscard]] const Cut* cut_between(Address one, Address other) const;
    /// False promises that a cut between `address` and another has that other as its side.
    [[nodiscard]] bool is_side_of_a_cut(Address address) const;

    /// Brings an executor's connection to the driver in line with the cuts.
    void review(ExecutorId executor);

private:
    [[nodiscard]] const Cut* cut_around(Address inside, Address outside) const;
    void review_side(const Party& side);

    Cluster& cluster_;
    std::multimap<Party, Cut> cuts_;  ///< By side.
};

}  // namespace stagesim
