#include "experiment/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace stagesim {
namespace {

constexpr double z95 = 1.959963984540054;

}  // namespace

Rate rate_of(std::int64_t count, std::int64_t runs) {
    const auto n = static_cast<double>(runs);
    const double rate = static_cast<double>(count) / n;
    const double weight = z95 * z95 / n;
    const double centre = (rate + weight / 2) / (1 + weight);
    const double margin = z95 * std::sqrt((rate * (1 - rate) + weight / 4) / n) / (1 + weight);
    return {rate, count == 0 ? 0 : centre - margin, count == runs ? 1 : centre + margin};
}

Estimate<double> paired_gain(std::int64_t gained, std::int64_t lost, std::int64_t pairs) {
    const auto net = static_cast<double>(gained - lost);
    const auto changed = static_cast<double>(gained + lost + 1);
    const auto n = static_cast<double>(pairs + 2);
    const double margin = z95 * std::sqrt(changed - net * net / n) / n;
    return {net / static_cast<double>(pairs), std::max(net / n - margin, -1.0),
            std::min(net / n + margin, 1.0)};
}

void DurationHistogram::add(Duration duration) {
    ++counts_[rounded(duration.count())];
    ++total_;
    while (counts_.size() > max_distinct) {
        const int widest = 64 - std::countl_zero<std::uint64_t>(counts_.rbegin()->first);
        bits_ = std::min(bits_, widest) - 1;
        std::map<std::int64_t, std::int64_t> coarser;
        for (const auto& [micros, count] : counts_) coarser[rounded(micros)] += count;
        counts_.swap(coarser);
    }
}

Estimate<Duration> DurationHistogram::percentile(std::int64_t percent) const {
    const double share = static_cast<double>(percent) / 100;
    const double expected = static_cast<double>(total_) * share;
    const double margin = z95 * std::sqrt(expected * (1 - share));
    return {at_rank((total_ * percent + 99) / 100), at_rank(std::llround(expected - margin)),
            at_rank(std::llround(expected + margin) + 1)};
}

std::int64_t DurationHistogram::rounded(std::int64_t micros) const {
    const int dropped = std::max(64 - std::countl_zero<std::uint64_t>(micros) - bits_, 0);
    return micros >> dropped << dropped;
}

Duration DurationHistogram::at_rank(std::int64_t rank) const {
    for (const auto& [micros, count] : counts_) {
        rank -= count;
        if (rank <= 0) return Duration{micros};
    }
    return Duration{counts_.rbegin()->first};
}

}  // namespace stagesim
