#include "summary/executor_usage.hpp"

#include <algorithm>

namespace stagesim {

void ExecutorUsage::arrive(Instant now, const ExecutorAdded& added) {
    stays_[added.executor] = {added.host, added.cores, now, Instant::max()};
    ++added_;
    peak_ = std::max(peak_, ++live_);
}

void ExecutorUsage::leave(Instant now, ExecutorId executor) {
    Stay& stay = stays_[executor];
    if (stay.to != Instant::max()) return;
    stay.to = now;
    --live_;
}

void ExecutorUsage::settle(Instant end, Summary& summary) const {
    const auto hours = [&](const Stay& stay) {
        const Instant to = std::min(stay.to, end);
        if (to <= stay.from) return 0.0;
        return std::chrono::duration<double, std::ratio<3600>>(to - stay.from).count();
    };
    ById<HostId, Stay> hosts;
    stays_.for_each([&](const Stay& stay) {
        if (stay.host == HostId::none) return;
        summary.core_hours += stay.cores * hours(stay);
        Stay& host = hosts[stay.host];
        host.from = std::min(host.from, stay.from);
        host.to = std::max(host.to, stay.to);
    });
    hosts.for_each([&](const Stay& host) { summary.host_hours += hours(host); });
    summary.executors.added = added_;
    summary.executors.peak = peak_;
}

}  // namespace stagesim
