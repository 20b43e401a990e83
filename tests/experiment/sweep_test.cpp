#include "stagesim/experiment/sweep.hpp"

#include <array>
#include <atomic>
#include <cmath>

#include "scenarios.hpp"
#include "stagesim/error.hpp"
#include "stagesim/files.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace stagesim;
using namespace stagesim::test;
using namespace std::chrono_literals;

namespace {

Grid by_max_failures() {
    return make_grid(flaky_tasks(), {parse_axis("spark.task.maxFailures=1,2,4")});
}

}  // namespace

TEST_CASE("the failure rate agrees with the closed form") {
    const SweepResult result = sweep(by_max_failures(), {.runs = 2000});
    REQUIRE(result.points.size() == 3);
    for (const PointResult& point : result.points) {
        // The job succeeds unless one of its six tasks fails on every attempt.
        const double exact = 1 - std::pow(1 - std::pow(0.3, std::stoi(point.values[0])), 6);
        CHECK(point.failure_rate.low <= exact);
        CHECK(exact <= point.failure_rate.high);
        CHECK(point.reasons == std::vector<ReasonCount>{{Reason::task_failures, point.failed}});
        // With shared seeds, the runs that meet a fault are those that one attempt cannot finish.
        CHECK(point.met_fault == result.points[0].failed);
    }
}

TEST_CASE("a point's statistics are those of its runs") {
    ScenarioDocument document = flaky_tasks();
    document.set("spark.task.maxFailures", "2");
    document.set("cluster.price_per_host_hour", "3");
    document.set("seed", "50");
    const Grid grid = make_grid(document);
    double core_hours = 0;
    int succeeded = 0;
    int in_time = 0;
    for (std::uint64_t seed = 50; seed < 150; ++seed) {
        const Summary summary = grid.points[0].simulator.run({.seed = seed}).summary;
        core_hours += summary.core_hours;
        succeeded += summary.outcome == Outcome::succeeded;
        in_time += summary.outcome == Outcome::succeeded && summary.duration <= 250ms;
    }
    const PointResult point = sweep(grid, {.runs = 100, .deadline = 250ms}).points.at(0);
    CHECK(point.succeeded == succeeded);
    CHECK(point.deadline_rate.value_or(Rate{}).value == Approx(in_time / 100.0));
    CHECK(point.core_hours_per_success.value_or(0) == Approx(core_hours / succeeded));
    CHECK(point.cost_per_success.value_or(0) == Approx(3 * core_hours / 2 / succeeded));
}

TEST_CASE("a point with no success has no duration and no cost") {
    const auto hangs =
        two_stages(R"("faults": [{"kind": "drop_message", "message": "LaunchTask"}])");
    const PointResult point = sweep(make_grid(hangs), {.runs = 5}).points.at(0);
    CHECK(point.hung == 5);
    CHECK(point.failed == 0);
    CHECK_FALSE(point.duration);
    CHECK_FALSE(point.core_hours_per_success);
}

TEST_CASE("points are compared with the first, seed by seed") {
    const SweepResult result = sweep(by_max_failures(), {.runs = 200});
    CHECK_FALSE(result.points[0].success_gain);
    CHECK(result.points[2].success_gain.value_or(Rate{}).value ==
          Approx(result.points[0].failure_rate.value - result.points[2].failure_rate.value));
    CHECK_FALSE(result.points[2].same_as_first);
    const Grid inert = make_grid(two_stages(), {parse_axis("spark.task.maxFailures=2,3")});
    CHECK(sweep(inert, {.runs = 5}).points[1].same_as_first);
}

TEST_CASE("threads, shards and interruptions change neither the statistics nor the CSV") {
    const Scratch scratch;
    const Grid grid = by_max_failures();
    const auto whole = scratch.folder() / "whole.csv";
    SweepOptions options{.runs = 31, .deadline = 300ms, .csv = whole, .execution = {.threads = 1}};
    const std::string expected = to_json(sweep(grid, options));
    const std::string rows = read_file(whole);
    const auto csv = options.csv = scratch.folder() / "other.csv";
    options.execution.threads = 3;

    SECTION("threads") {
        CHECK(to_json(sweep(grid, options)) == expected);
    }
    SECTION("shards") {
        const std::int64_t count = GENERATE(2, 7, 100);
        std::vector<std::filesystem::path> shards;
        for (std::int64_t index = count; index > 0; --index) {
            options.shard = {index, count};
            options.csv = shards.emplace_back(scratch.folder() / std::to_string(index));
            sweep(grid, options);
        }
        CHECK(to_json(merge_shards(shards, {.deadline = 300ms, .csv = csv})) == expected);
    }
    SECTION("a kill at any byte") {
        options.resume = true;
        const std::size_t line_end = rows.find('\n', 3000);
        for (const std::size_t size : {0UL, 20UL, 1000UL, line_end, line_end + 1, rows.size()}) {
            for (const auto& left_at : {journal_path(csv), csv}) {
                std::filesystem::remove(csv);
                write_file(left_at, rows.substr(0, size));
                REQUIRE(to_json(sweep(grid, options)) == expected);
                REQUIRE(read_file(csv) == rows);
            }
        }
    }
    CHECK(read_file(csv) == rows);
    CHECK_FALSE(std::filesystem::exists(journal_path(csv)));
}

TEST_CASE("resuming does not run the finished rows again") {
    const Scratch scratch;
    const Grid grid = make_grid(two_stages());
    SweepOptions options{.runs = 10, .csv = scratch.folder() / "runs.csv"};
    sweep(grid, options);
    std::string rows = read_file(options.csv).substr(0, 700);
    rows.replace(rows.find(",succeeded,"), 11, ",hung,");
    write_file(journal_path(options.csv), rows);
    options.resume = true;
    CHECK(sweep(grid, options).points.at(0).hung == 1);
}

TEST_CASE("shards count from 0 or from 1") {
    CHECK(parse_shard("3/8").index == 3);
    CHECK(parse_shard("0/8").index == 8);
    for (const char* bad : {"9/8", "-1/8", "0/0", "3", "3/", "a/b", "1/2/3"}) {
        CHECK_THROWS_AS(parse_shard(bad), Error);
    }
}

TEST_CASE("a sweep makes each point that it runs once, and no other") {
    std::array<std::atomic<int>, 4> made{};
    Grid grid{.keys = {"point"}};
    for (std::atomic<int>& count : made) {
        const DeferredSimulator simulator([&count] {
            ++count;
            return two_stages().resolve();
        });
        grid.points.push_back({{std::to_string(grid.points.size())}, simulator});
        count = 0;
    }
    SECTION("all of it") {
        CHECK(sweep(grid, {.runs = 50, .execution = {.threads = 3}}).points.size() == 4);
        CHECK(std::vector<int>(made.begin(), made.end()) == std::vector{1, 1, 1, 1});
    }
    SECTION("rows 3 and 8 of 8") {
        CHECK(sweep(grid, {.runs = 2, .shard = {3, 5}}).points.size() == 2);
        CHECK(std::vector<int>(made.begin(), made.end()) == std::vector{0, 1, 0, 1});
    }
}

TEST_CASE("a grid can be put together from simulators") {
    const Grid by_hand{.points = {{{}, Simulator(flaky_tasks().resolve())}}};
    CHECK(sweep(by_hand, {.runs = 20}) == sweep(make_grid(flaky_tasks()), {.runs = 20}));
}
