#include "cluster/rpc/network.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"

namespace stagesim {

bool covers(const Party& party, Address address) {
    return party == Party{address.executor} || party == Party{address.host};
}

bool covers(std::span<const Party> parties, Address address) {
    return parties.empty() ||
           std::ranges::any_of(parties, [&](const Party& party) { return covers(party, address); });
}

void Network::cut(const Cut& cut) {
    cuts_.emplace(cut.side, cut);
    review_side(cut.side);
}

void Network::heal(const Party& side, std::int32_t id) {
    auto cut = cuts_.lower_bound(side);
    while (cut->second.id != id) ++cut;
    cuts_.erase(cut);
    review_side(side);
}

const Network::Cut* Network::cut_between(Address one, Address other) const {
    if (cuts_.empty()) return nullptr;
    const Cut* cut = cut_around(one, other);
    return cut != nullptr ? cut : cut_around(other, one);
}

bool Network::is_side_of_a_cut(Address address) const {
    return cuts_.contains(address.executor) || cuts_.contains(address.host);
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

void Network::review(ExecutorId executor) {
    if (!cluster_.executors[executor].alive) return;
    const Cut* cut = cut_between(cluster_.executors.address(executor), driver_address);
    const CauseScope cause(cluster_.events, cut != nullptr ? cut->cause : cluster_.events.cause());
    if (cut != nullptr && cut->resets) {
        cluster_.bus.reset(executor);
        cluster_.executors.exit(executor, LossReason::connection_reset);
    } else {
        cluster_.bus.set_stalled(executor, cut != nullptr);
    }
}

void Network::review_side(const Party& side) {
    if (const auto* host = std::get_if<HostId>(&side)) {
        for (const ExecutorId executor : cluster_.manager.executors_on(*host)) review(executor);
        cluster_.manager.review_worker(*host);
    } else {
        review(std::get<ExecutorId>(side));
    }
    cluster_.files.health_changed(side);
}

}  // namespace stagesim
