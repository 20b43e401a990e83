#pragma once

#include <map>
#include <span>

#include "cluster/machines/address.hpp"

namespace stagesim {

/// Who can reach whom.
class Network {
public:
    struct Cut {
        std::int32_t id = 0;
        Party side;
        std::span<const Party> others;  ///< Empty: everyone else.
        bool resets = false;  ///< Connections across it fail at once, where they would stall.
        EventId cause = EventId::none;
    };

    void cut(const Cut& cut) { cuts_.emplace(cut.side, cut); }
    void heal(const Party& side, std::int32_t id);

    /// Null if the two can reach each other.
    [[nodiscard]] const Cut* cut_between(Address one, Address other) const;
    /// False promises that a cut between `address` and another has that other as its side.
    [[nodiscard]] bool is_side_of_a_cut(Address address) const;

private:
    [[nodiscard]] const Cut* cut_around(Address inside, Address outside) const;

    std::multimap<Party, Cut> cuts_;  // By side.
};

}  // namespace stagesim
