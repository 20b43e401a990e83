#include "cluster/machines/links.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "kernel/arithmetic.hpp"

namespace stagesim {

Duration Links::carry_reply(ExecutorId executor, std::int64_t bytes) {
    const Duration length = length_of(bytes);
    if (length == Duration{}) return length;
    Link& link = up_to_date(executor);
    const Duration finish = extend_queue(link, Traffic::tracker_reply, length);
    plan_anew(link);
    return time_of(link, finish) - time_of(link, finish - length);
}

void Links::enqueue(Transfer& transfer, Route route, std::int64_t bytes) {
    Link& link = up_to_date(route.link);
    transfer.link_ = route.link;
    transfer.owner_ = route.owner;
    transfer.traffic_ = route.traffic;
    transfer.length_ = length_of(bytes);
    transfer.finish_ = extend_queue(link, route.traffic, transfer.length_);
    transfer.end_ = time_of(link, transfer.finish_);
    const auto is_busy = [&](Duration until) { return until > link.served; };
    if (std::ranges::count_if(link.busy_until, is_busy) > 1) plan_anew(link);
    link.transfers.push_back(transfer);
}

void Links::dequeue(Transfer& transfer) {
    const ExecutorId executor = std::exchange(transfer.link_, ExecutorId::none);
    auto& transfers = links_[executor].transfers;
    auto later = transfers.erase(transfers.iterator_to(transfer));
    if (transfer.end_ <= run_.now()) return;

    Link& link = up_to_date(executor);
    const Duration unused = std::clamp(transfer.finish_ - link.served, {}, transfer.length_);
    for (; later != transfers.end(); ++later) {
        if (later->traffic_ == transfer.traffic_) later->finish_ -= unused;
    }
    link.busy_until[index_of(transfer.traffic_)] -= unused;
    plan_anew(link);
}

Links::Link& Links::up_to_date(ExecutorId executor) {
    Link& link = links_[executor];
    for (;;) {
        std::int64_t busy = 0;
        Duration first_empty = Duration::max();
        for (const Duration until : link.busy_until) {
            if (until <= link.served) continue;
            ++busy;
            first_empty = std::min(first_empty, until);
        }
        if (busy == 0) {
            link.as_of = run_.now();
            return link;
        }
        const Duration each = std::min(first_empty - link.served, (run_.now() - link.as_of) / busy);
        link.served += each;
        link.as_of += each * busy;
        if (link.served < first_empty) return link;
    }
}

Duration Links::extend_queue(Link& link, Traffic traffic, Duration length) {
    Duration& until = link.busy_until[index_of(traffic)];
    until = std::min(std::max(until, link.served) + length, Clock::beyond_the_end - Instant{});
    return until;
}

Instant Links::time_of(const Link& link, Duration finish) const {
    Instant time = link.as_of;
    for (const Duration until : link.busy_until) {
        time += std::max(std::min(finish, until) - link.served, Duration{});
    }
    return std::clamp(time, run_.now(), Clock::beyond_the_end);
}

Duration Links::length_of(std::int64_t bytes) const {
    return transfer_time(bytes, run_.model.scenario.network.bandwidth);
}

void Links::plan_anew(Link& link) {
    std::set<std::pair<Traffic, ExecutorId>> moved;
    for (Transfer& transfer : link.transfers) {
        if (transfer.end_ <= run_.now()) continue;
        const Instant end = time_of(link, transfer.finish_);
        if (std::exchange(transfer.end_, end) != end)
            moved.emplace(transfer.traffic_, transfer.owner_);
    }
    for (const auto& [traffic, owner] : moved) listeners_[index_of(traffic)](owner);
}

}  // namespace stagesim
