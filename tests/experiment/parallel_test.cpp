#include "experiment/parallel.hpp"

#include <atomic>
#include <string>

#include "stagesim/error.hpp"
#include "support/catch.hpp"

using namespace stagesim;

TEST_CASE("results come in order, past the end of the window") {
    const std::int32_t threads = GENERATE(1, 2, 7);
    const std::int64_t count = GENERATE(0, 1, 30'000);
    std::int64_t in_order = 0;
    map_in_order(
        count, {.threads = threads}, [](std::int64_t i) { return std::to_string(i); },
        [&](std::int64_t, const std::string& text) {
            in_order += text == std::to_string(in_order);
            return true;
        },
        [] {});
    CHECK(in_order == count);
}

TEST_CASE("the first error in order is the one thrown, after all that came before it") {
    std::int64_t consumed = 0;
    const auto produce = [](std::int64_t i) {
        if (i >= 700) throw Error(std::to_string(i));
        return i;
    };
    const auto consume = [&](std::int64_t, std::int64_t) { return ++consumed > 0; };
    CHECK_THROWS_WITH(map_in_order(10'000, {.threads = 4}, produce, consume, [] {}), "700");
    CHECK(consumed == 700);
}

TEST_CASE("workers stay within a window of the consumer, and stop with it") {
    std::atomic<std::int64_t> produced = 0;
    map_in_order(
        1'000'000'000, {.threads = 2}, [&](std::int64_t) { return ++produced; },
        [](std::int64_t i, std::int64_t) { return i < 10; }, [] {});
    CHECK(produced < 10'000);
}
