#include "cluster/machines/network.hpp"

#include <algorithm>

#include "kernel/assert.hpp"

namespace stagesim {

void Network::heal(const Party& side, std::int32_t id) {
    const auto [first, last] = cuts_.equal_range(side);
    const auto cut =
        std::find_if(first, last, [&](const auto& entry) { return entry.second.id == id; });
    STAGESIM_ASSERT(cut != last);
    cuts_.erase(cut);
}

const Network::Cut* Network::cut_between(Address one, Address other) const {
    if (cuts_.empty()) return nullptr;
    const Cut* cut = cut_around(one, other);
    return cut != nullptr ? cut : cut_around(other, one);
}

bool Network::is_side_of_a_cut(Address address) const {
    return !cuts_.empty() && (cuts_.contains(address.executor) || cuts_.contains(address.host));
}

const Network::Cut* Network::cut_around(Address inside, Address outside) const {
    for (const Party& side : {Party{inside.executor}, Party{inside.host}}) {
        if (covers(side, outside)) continue;
        for (auto [cut, end] = cuts_.equal_range(side); cut != end; ++cut) {
            if (covers(cut->second.others, outside)) return &cut->second;
        }
    }
    return nullptr;
}

}  // namespace stagesim
