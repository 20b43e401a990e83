#include <algorithm>
#include <cmath>
#include <random>

#include "driver/block_size.hpp"
#include "driver/running_median.hpp"
#include "support/catch.hpp"

namespace stagesim::scheduler {

TEST_CASE("block sizes are rounded as by Spark's logarithms, on both sides of every step") {
    const auto as_in_spark = [](std::int64_t bytes) {
        if (bytes <= 1) return bytes;
        const double steps = std::ceil(std::log(static_cast<double>(bytes)) / std::log(1.1));
        return static_cast<std::int64_t>(std::pow(1.1, std::min(steps, 255.0)));
    };
    for (int exponent = 0; exponent < 300; ++exponent) {
        const auto step = static_cast<std::int64_t>(std::pow(1.1, exponent));
        for (const std::int64_t bytes : {step - 1, step, step + 1}) {
            CHECK(stored_block_size(bytes) == as_in_spark(bytes));
        }
    }
}

TEST_CASE("the running median is the middle of the sorted durations") {
    std::mt19937 random(1);
    const std::size_t quorum = GENERATE(0U, 1U, 2U, 7U, 100U);
    RunningMedian running(quorum);
    std::vector<Millis> sorted;
    for (int i = 0; i < 500; ++i) {
        const Millis duration(random() % 100);
        running.add(duration);
        sorted.insert(std::ranges::upper_bound(sorted, duration), duration);
        REQUIRE(running.has_median() == (sorted.size() >= quorum));
        if (running.has_median()) REQUIRE(running.median() == sorted[sorted.size() / 2]);
    }
}

}  // namespace stagesim::scheduler
