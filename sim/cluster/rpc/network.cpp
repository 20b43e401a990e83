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
    cuts_.push_back(cut);
    review_all();
}

void Network::heal(std::int32_t id) {
    std::erase_if(cuts_, [&](const Cut& cut) { return cut.id == id; });
    review_all();
}

const Network::Cut* Network::cut_between(Address one, Address other) const {
    for (const Cut& cut : cuts_) {
        const bool holds_one = covers(cut.side, one);
        if (holds_one != covers(cut.side, other) && covers(cut.others, holds_one ? other : one)) {
            return &cut;
        }
    }
    return nullptr;
}

bool Network::is_side_of_a_cut(Address address) const {
    return std::ranges::any_of(cuts_, [&](const Cut& cut) { return covers(cut.side, address); });
}

void Network::review(ExecutorId executor) {
    const Cut* cut = cut_between(cluster_.executors.address(executor), driver_address);
    const CauseScope cause(cluster_.events, cut != nullptr ? cut->cause : cluster_.events.cause());
    if (cut != nullptr && cut->resets) {
        cluster_.bus.reset(executor);
        cluster_.executors.exit(executor, LossReason::connection_reset);
    } else {
        cluster_.bus.set_stalled(executor, cut != nullptr);
    }
}

void Network::review_all() {
    // A copy, because a reset ends executors.
    const std::vector<ExecutorId> live = cluster_.executors.live();
    for (const ExecutorId executor : live) {
        review(executor);
        cluster_.manager.review_worker(cluster_.executors[executor].host);
    }
    cluster_.manager.review_silent_workers();
    cluster_.files.health_changed();
}

}  // namespace stagesim
