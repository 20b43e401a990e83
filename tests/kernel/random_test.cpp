#include "stagesim/random.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "support/catch.hpp"

namespace stagesim {
namespace {

using namespace std::chrono_literals;

constexpr int sample_size = 50'000;

/// Kolmogorov-Smirnov: how far the draws' distribution strays from `cdf`, which takes seconds.
double distance(const Distribution& distribution, const std::function<double(double)>& cdf) {
    std::vector<double> seconds;
    seconds.reserve(sample_size);
    for (int i = 0; i < sample_size; ++i) {
        const Duration drawn = Random(7, Purpose::task_duration, i).draw(distribution);
        seconds.push_back(static_cast<double>(drawn.count()) / 1e6);
    }
    std::ranges::sort(seconds);
    double worst = 0;
    for (int i = 0; i < sample_size; ++i) {
        worst = std::max(worst, std::abs(cdf(seconds[i]) - (i + 0.5) / sample_size));
    }
    return worst;
}

double normal_cdf(double z) {
    return std::erfc(-z / std::sqrt(2.0)) / 2;
}

TEST_CASE("draws follow their distributions") {
    const double critical = 1.95 / std::sqrt(sample_size);  // At the 0.1% level.
    CHECK(distance(Uniform{1s, 3s}, [](double x) { return (x - 1) / 2; }) < critical);
    CHECK(distance(Exponential{2s}, [](double x) { return 1 - std::exp(-x / 2); }) < critical);
    CHECK(distance(Normal{10s, 1s}, [](double x) { return normal_cdf(x - 10); }) < critical);
    CHECK(distance(LogNormal{2s, 1.5}, [](double x) { return normal_cdf(std::log(x / 2) / 1.5); }) <
          critical);
}

TEST_CASE("the exponential sampler is the inverse of the distribution function") {
    for (int i = 0; i < 1000; ++i) {
        Random random(1, Purpose::fault_time, i);
        const double uniform = static_cast<double>(Random(random).next()) * 0x1p-64;
        const auto drawn = static_cast<double>(random.draw(Exponential{1s}).count());
        REQUIRE(std::abs(drawn + 1e6 * std::log(uniform)) < 1);
    }
}

TEST_CASE("extreme parameters give times in range") {
    for (const Distribution& extreme :
         {Distribution{Normal{1ms, max_duration}}, Distribution{LogNormal{max_duration, 10}},
          Distribution{LogNormal{1us, 10}}, Distribution{Exponential{max_duration}}}) {
        for (int i = 0; i < 1000; ++i) {
            const Duration drawn = Random(1, Purpose::latency, i).draw(extreme);
            REQUIRE((drawn >= 0us && drawn <= max_duration));
        }
    }
}

TEST_CASE("a stream is the SplitMix64 sequence") {
    // Seed 0 with purpose 0 mixes to state 0, whose outputs are published with the algorithm.
    Random random(0, Purpose{});
    CHECK(random.next() == 0xe220a8397b1dcdaf);
    CHECK(random.next() == 0x6e789e6aa1b965f4);
}

TEST_CASE("seed, purpose and each key all select the stream") {
    const std::uint64_t first = Random(1, Purpose::latency, 2, 3).next();
    CHECK(first == Random(1, Purpose::latency, 2, 3).next());
    CHECK(first != Random(2, Purpose::latency, 2, 3).next());
    CHECK(first != Random(1, Purpose::packet_loss, 2, 3).next());
    CHECK(first != Random(1, Purpose::latency, 3, 2).next());
}

}  // namespace
}  // namespace stagesim
