#include "experiment/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "experiment/comparison.hpp"
#include "experiment/figures.hpp"
#include "stagesim/random.hpp"
#include "support/catch.hpp"

using namespace stagesim;
using namespace stagesim::test;
using namespace std::chrono_literals;

TEST_CASE("the ends of a rate's interval are 1.96 of their own standard errors away") {
    const std::int64_t count = GENERATE(4, 20, 396);
    const Rate rate = rate_of(count, 400);
    for (const double end : {rate.low, rate.high}) {
        CHECK(std::abs(rate.value - end) / std::sqrt(end * (1 - end) / 400) == Approx(1.959964));
    }
    CHECK(rate.low < rate.high);
}

TEST_CASE("no failure in a hundred runs leaves room for a few percent") {
    CHECK(rate_of(0, 100).low == 0);
    CHECK(rate_of(0, 100).high == Approx(3.84146 / 103.84146));
    CHECK(rate_of(100, 100).high == 1);
}

namespace {

/// The share of 1,000 seeded experiments for which `covers` returns true. Its own standard error is
/// 0.007.
template <class Covers>
double coverage(Covers covers) {
    constexpr int experiments = 1000;
    int covered = 0;
    for (int experiment = 0; experiment < experiments; ++experiment) {
        Random random(1, Purpose::search, experiment);
        covered += covers(random);
    }
    return static_cast<double>(covered) / experiments;
}

}  // namespace

TEST_CASE("a rate's interval covers the truth, however rare it is") {
    const int runs = GENERATE(20, 100, 400);
    const double truth = GENERATE(0.0004, 0.0017, 0.008, 0.05, 0.2, 0.5, 0.9983);
    CAPTURE(runs, truth);
    // Counts are whole numbers, so the true coverage swings around 95%, down to 92%.
    CHECK(coverage([&](Random& random) {
              std::int64_t count = 0;
              for (int run = 0; run < runs; ++run) count += random.chance(truth);
              const Rate rate = rate_of(count, runs);
              return rate.low <= truth && truth <= rate.high;
          }) >= 0.91);
}

TEST_CASE("a paired gain's interval covers the truth") {
    const int pairs = GENERATE(20, 200);
    const auto chances = GENERATE(std::pair(0.2, 0.05), std::pair(0.01, 0.0), std::pair(0.3, 0.3));
    CAPTURE(pairs, chances.first, chances.second);
    const double truth = chances.first - chances.second;
    CHECK(coverage([&](Random& random) {
              std::int64_t gained = 0;
              std::int64_t lost = 0;
              for (int pair = 0; pair < pairs; ++pair) {
                  const double draw = static_cast<double>(random.below(1000)) / 1000;
                  gained += draw < chances.first;
                  lost += 1 - draw <= chances.second;
              }
              const Estimate<double> gain = paired_gain(gained, lost, pairs);
              return gain.low <= truth && truth <= gain.high;
          }) >= 0.92);
}

TEST_CASE("a percentile's interval covers the truth, however few the runs") {
    const int runs = GENERATE(3, 20, 100, 400);
    const int percent = GENERATE(50, 95, 99);
    CAPTURE(runs, percent);
    const Duration truth = percent * 1s;
    CHECK(coverage([&](Random& random) {
              DurationHistogram durations;
              for (int run = 0; run < runs; ++run) durations.add(random.draw(Uniform{0s, 100s}));
              const Percentile found = durations.percentile(percent);
              return found.low.value_or(truth) <= truth && truth <= found.high.value_or(truth);
          }) >= 0.935);
}

TEST_CASE("a percentile's interval is no wider than the binomial distribution asks") {
    const auto percentile_of = [](int runs, int percent) {
        DurationHistogram durations;
        for (int rank = 1; rank <= runs; ++rank) durations.add(rank * 1s);
        return durations.percentile(percent);
    };
    // The textbook ranks for the median of 100.
    CHECK(percentile_of(100, 50) == Percentile{50s, 40s, 61s});
    // The longest of n runs is below the percentile p with chance p^n, which must be under 1/40.
    CHECK_FALSE(percentile_of(367, 99).high);
    CHECK(percentile_of(368, 99).high == 368s);
    CHECK_FALSE(percentile_of(71, 95).high);
    CHECK(percentile_of(72, 95).high == 72s);
    CHECK(percentile_of(5, 50) == Percentile{3s});
    CHECK(percentile_of(6, 50) == Percentile{3s, 1s, 6s});
}

TEST_CASE("percentiles are nearest-rank") {
    DurationHistogram durations;
    for (int i = 200; i > 0; --i) durations.add(i * 1001us);
    CHECK(durations.percentile(50).value == 100 * 1001us);
    CHECK(durations.percentile(95).value == 190 * 1001us);
    CHECK(durations.percentile(99).value == 198 * 1001us);
}

TEST_CASE("percentiles of very many durations stay within 0.05%") {
    Random random(2, Purpose::search);
    DurationHistogram durations;
    std::vector<std::int64_t> all(DurationHistogram::max_distinct + 50'000);
    for (std::int64_t& micros : all) {
        micros = random.draw(LogNormal{60s, 2}).count();
        durations.add(Duration(micros));
    }
    const auto p95 = all.begin() + (std::ssize(all) * 95 + 99) / 100 - 1;
    std::nth_element(all.begin(), p95, all.end());
    CHECK(durations.percentile(95).value.count() == Approx(*p95).epsilon(0.0005));
}

TEST_CASE("a comparison takes ten runs saved and none lost as a help, and nine as luck") {
    const std::vector<Sample> all_good(1000, {true, true, 1s, 1});
    std::vector<Sample> before = all_good;
    std::fill_n(before.begin(), 9, Sample{false, false, 1s, 1});
    CHECK(verdict_of(compare(before, all_good)) == Verdict::within_noise);
    before[9] = before[0];
    CHECK(verdict_of(compare(before, all_good)) == Verdict::helps);
    CHECK(compare(before, all_good).success.value == Approx(0.01));
    CHECK(verdict_of(compare(all_good, before)) == Verdict::harms);
}

TEST_CASE("a sure change in duration counts from one percent") {
    const std::vector<Sample> before(50, {true, true, 1000ms, 1});
    const auto verdict_at = [&](Duration duration) {
        return verdict_of(compare(before, std::vector<Sample>(50, {true, true, duration, 1})));
    };
    CHECK(verdict_at(995ms) == Verdict::within_noise);
    CHECK(verdict_at(980ms) == Verdict::helps);
    CHECK(verdict_at(1020ms) == Verdict::harms);
}

TEST_CASE("being faster is no help while more runs seem to fail") {
    const std::vector<Sample> before(50, {true, true, 2s, 1});
    std::vector<Sample> after(50, {true, true, 1s, 1});
    std::fill_n(after.begin(), 5, Sample{false, false, 1s, 1});
    CHECK(compare(before, after).duration.beyond_noise);
    CHECK(verdict_of(compare(before, after)) == Verdict::within_noise);
}

TEST_CASE("two draws of the same job seldom differ beyond noise") {
    Random random(3, Purpose::search);
    const auto draw = [&] {
        std::vector<Sample> samples(100);
        for (Sample& sample : samples) {
            sample.succeeded = sample.in_time = random.chance(0.8);
            sample.duration = random.draw(LogNormal{1s, 1});
            sample.cost = static_cast<double>(sample.duration.count());
        }
        return samples;
    };
    int alarms = 0;
    for (int i = 0; i < 500; ++i) {
        const std::vector<Sample> before = draw();
        alarms += verdict_of(compare(before, draw())) != Verdict::within_noise;
    }
    CHECK(alarms <= 8);  // Three tests at 0.27% each lead us to expect four.
}

TEST_CASE("a rare event is not rounded away") {
    CHECK(format_share(0.123) == "12.3%");
    CHECK(format_share(0.000012) == "0.001%");
    CHECK(format_share(0.99996) == "99.996%");
    CHECK(format_share(0) == "0%");
    CHECK(format_rate({0.00141, 0.001338, 0.001486}) == "0.141% (0.134-0.149)");
    CHECK(format_amount(0.000123456) == "0.0001235");
    CHECK(format_amount(123456.7) == "123457");
}
