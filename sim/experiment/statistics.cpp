#include "experiment/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace stagesim {
namespace {

constexpr double z95 = 1.959963984540054;

double lowest_rate(std::int64_t count, std::int64_t runs) {
    const auto n = static_cast<double>(runs);
    const double rate = static_cast<double>(count) / n;
    const double weight = z95 * z95 / n;
    const double margin = z95 * std::sqrt((rate * (1 - rate) + weight / 4) / n);
    const double wilson = (rate + weight / 2 - margin) / (1 + weight);
    // The means at which a Poisson count reaches 1, 2 and 3 once in 20 times. Wilson's end lies
    // above them, and alone would cover a rare failure's rate only 84 times in 100.
    constexpr std::array poisson_means{0.051293, 0.355362, 0.817691};
    if (count == 0) return 0;
    return count > std::ssize(poisson_means) ? wilson
                                             : std::min(wilson, poisson_means[count - 1] / n);
}

/// The highest rank whose sample lies above a percentile at most once in 40 times, or 0 if even the
/// least one does more often. The number of samples below a percentile is binomial.
std::int64_t rank_below(std::int64_t samples, std::int64_t percent) {
    constexpr double negligible = 1e-20;
    const double odds = static_cast<double>(percent) / static_cast<double>(100 - percent);
    const auto growth_after = [&](std::int64_t count) {
        return odds * static_cast<double>(samples - count) / static_cast<double>(count + 1);
    };
    // Weights relative to the likeliest count's need no factorials, and nothing from libm.
    std::int64_t first = samples * percent / 100;
    double first_weight = 1;
    while (first > 0 && first_weight > negligible) first_weight /= growth_after(--first);
    double total = 0;
    double weight = first_weight;
    for (std::int64_t count = first; weight > total * negligible; ++count) {
        total += weight;
        weight *= growth_after(count);
    }
    std::int64_t rank = first;
    weight = first_weight;
    for (double below = weight; below <= total / 40; below += weight)
        weight *= growth_after(rank++);
    return rank;
}

}  // namespace

Rate rate_of(std::int64_t count, std::int64_t runs) {
    return {static_cast<double>(count) / static_cast<double>(runs), lowest_rate(count, runs),
            1 - lowest_rate(runs - count, runs)};
}

Estimate<double> paired_gain(std::int64_t gained, std::int64_t lost, std::int64_t pairs) {
    const auto net = static_cast<double>(gained - lost);
    const auto changed = static_cast<double>(gained + lost + 2);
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

Percentile DurationHistogram::percentile(std::int64_t percent) const {
    Percentile result{.value = at_rank((total_ * percent + 99) / 100)};
    if (const std::int64_t rank = rank_below(total_, percent)) result.low = at_rank(rank);
    if (const std::int64_t from_top = rank_below(total_, 100 - percent)) {
        const Duration high = at_rank(total_ + 1 - from_top);
        result.high = high + Duration((std::int64_t{1} << dropped_bits(high.count())) - 1);
    }
    return result;
}

int DurationHistogram::dropped_bits(std::int64_t micros) const {
    return std::max(64 - std::countl_zero<std::uint64_t>(micros) - bits_, 0);
}

std::int64_t DurationHistogram::rounded(std::int64_t micros) const {
    return micros >> dropped_bits(micros) << dropped_bits(micros);
}

Duration DurationHistogram::at_rank(std::int64_t rank) const {
    for (const auto& [micros, count] : counts_) {
        rank -= count;
        if (rank <= 0) return Duration{micros};
    }
    return Duration{counts_.rbegin()->first};
}

}  // namespace stagesim
