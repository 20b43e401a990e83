#pragma once

#include <cstdint>
#include <map>

#include "stagesim/experiment/sweep_result.hpp"

namespace stagesim {

/// With Wilson's score interval, as Brown, Cai and DasGupta widen it for counts next to 0 and to
/// all.
Rate rate_of(std::int64_t count, std::int64_t runs);

/// The change in a rate over paired runs, of which `gained` turned good and `lost` turned bad. The
/// interval is Bonett and Price's, which holds up when few runs change.
Estimate<double> paired_gain(std::int64_t gained, std::int64_t lost, std::int64_t pairs);

/// Tells whether paired differences lean one way. Their sum is held against the spread that it
/// would have if each sign were a coin toss, which needs no normal distribution. For differences
/// of -1, 0 and 1 this is McNemar's test.
class PairedTest {
public:
    void add(double difference) {
        sum_ += difference;
        squares_ += difference * difference;
    }
    /// At three standard deviations, because many remedies are put to it at once.
    [[nodiscard]] bool beyond_noise() const { return sum_ * sum_ > 9 * squares_; }

private:
    double sum_ = 0;
    double squares_ = 0;
};

/// Percentiles in bounded memory. They are exact up to `max_distinct` different durations. Past
/// that, low bits are dropped, for an error below 0.05%.
class DurationHistogram {
public:
    static constexpr std::size_t max_distinct = 1 << 17;

    void add(Duration duration);
    /// The interval holds for any distribution, as it rests on ranks. There must be some duration.
    [[nodiscard]] Percentile percentile(std::int64_t percent) const;

private:
    [[nodiscard]] int dropped_bits(std::int64_t micros) const;
    [[nodiscard]] std::int64_t rounded(std::int64_t micros) const;
    [[nodiscard]] Duration at_rank(std::int64_t rank) const;

    std::map<std::int64_t, std::int64_t> counts_;
    std::int64_t total_ = 0;
    int bits_ = 63;
};

}  // namespace stagesim
