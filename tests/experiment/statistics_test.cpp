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
    const std::int64_t count = GENERATE(1, 20, 399);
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

TEST_CASE("intervals cover the truth about 95 times in 100") {
    int rates = 0;
    int gains = 0;
    int medians = 0;
    for (int experiment = 0; experiment < 1000; ++experiment) {
        Random random(1, Purpose::search, experiment);
        std::int64_t gained = 0;
        std::int64_t lost = 0;
        DurationHistogram durations;
        for (int run = 0; run < 200; ++run) {
            const std::uint64_t draw = random.below(1000);
            gained += draw < 200;
            lost += draw >= 950;
            durations.add(Duration(draw));
        }
        const auto covers = [](const auto& estimate, auto truth) {
            return estimate.low <= truth && truth <= estimate.high;
        };
        rates += covers(rate_of(gained, 200), 0.2);
        gains += covers(paired_gain(gained, lost, 200), 0.15);
        medians += covers(durations.percentile(50), 500us);
    }
    for (const int covered : {rates, gains, medians}) CHECK(covered == Approx(950).margin(25));
}

TEST_CASE("percentiles are nearest-rank") {
    DurationHistogram durations;
    for (int i = 200; i > 0; --i) durations.add(i * 1001us);
    CHECK(durations.percentile(50).value == 100 * 1001us);
    CHECK(durations.percentile(95).value == 190 * 1001us);
    CHECK(durations.percentile(99).value == 198 * 1001us);
    CHECK(durations.percentile(99).high == 200 * 1001us);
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
