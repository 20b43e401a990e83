#include "view/run/critical_path.hpp"

#include <algorithm>

#include "stagesim/text.hpp"
#include "support/catch.hpp"
#include "view/played.hpp"

namespace stagesim::view {
namespace {

using Lines = std::vector<std::string>;

/// The legs of a run on one executor of two cores, whose messages take no time.
Lines legs_of(std::string_view keys) {
    const test::Played run(parse_scenario(fmt::format(
        R"({{"cluster": {{"executors": 1, "cores": 2}}, "network": {{"latency": "0s"}},
            "tracker": {{"service_time": "0s", "serialize_time": "0s"}}, {}}})",
        keys)));
    Lines lines;
    for (const Leg& leg : find_critical_path(run.timeline, run.scenario).legs) {
        lines.push_back(format_duration(leg.duration()) + " " +
                        describe(leg, run.timeline, stage_names(run.scenario)));
    }
    return lines;
}

TEST_CASE("the critical path goes through the slowest task of the slowest parent") {
    CHECK(legs_of(R"("stages": [{"name": "quick", "partitions": 1, "duration": "1s"},
                                {"name": "slow", "partitions": 1, "duration": "3s"},
                                {"name": "join", "partitions": 2, "duration": ["1s", "2s"], "parents": ["quick", "slow"]}])") ==
          Lines{"3s slow, partition 0 on executor 0", "2s join, partition 1 on executor 0"});
}

TEST_CASE("a task that waits for a core follows the task that held it") {
    CHECK(legs_of(R"("stages": [{"name": "waves", "partitions": 6, "duration": "1s"}])") ==
          Lines{"3s waves, 3 tasks one after another"});
}

TEST_CASE("a retry follows the try that failed") {
    CHECK(legs_of(R"("stages": [{"name": "flaky", "partitions": 1, "duration": "1s"}],
                     "faults": [{"kind": "fail_task", "stage": "flaky", "times": 1}])") ==
          Lines{"1s flaky, partition 0 on executor 0: wasted",
                "1s flaky, partition 0 on executor 0"});
}

TEST_CASE("a lost output costs the resubmit timer and the work again") {
    CHECK(legs_of(R"("stages": [{"name": "map", "partitions": 1, "duration": "1s"},
                                {"name": "reduce", "partitions": 1, "duration": "2s", "parents": ["map"]}],
                     "faults": [{"kind": "fail_task", "stage": "reduce", "as": "fetch_failed", "times": 1}])") ==
          Lines{"1s map, partition 0 on executor 0: wasted",
                "200ms the timer that resubmits failedStages",
                "1s map (attempt 1), partition 0 on executor 0",
                "2s reduce (attempt 1), partition 0 on executor 0"});
}

TEST_CASE("a job follows the job that it waited for, and the driver's own time shows") {
    CHECK(legs_of(R"("stages": [{"name": "a", "partitions": 1, "duration": "1s"},
                                {"name": "b", "partitions": 1, "duration": "1s", "driver_time": "300ms"}],
                     "jobs": [{"name": "first", "stage": "a"}, {"stage": "b", "after": ["first"], "delay": "5s"}])") ==
          Lines{"1s a, partition 0 on executor 0",
                "5s the application, before it submits the next job",
                "300ms the driver, preparing a stage", "1s b, partition 0 on executor 0"});
}

TEST_CASE("the legs cover the run's duration without a gap") {
    for (const Scenario& scenario : test::varied_scenarios()) {
        INFO(scenario.name << ", seed " << scenario.seed);
        const test::Played run(scenario);
        const CriticalPath path = find_critical_path(run.timeline, run.scenario);
        Instant reached = run.timeline.jobs[0].submitted;
        for (const Leg& leg : path.legs) {
            REQUIRE(leg.from == reached);
            REQUIRE(leg.to > leg.from);
            reached = leg.to;
        }
        CHECK((reached - run.timeline.jobs[0].submitted).count() == run.summary.duration.count());
        CHECK(std::ranges::is_sorted(path.tasks));
    }
}

}  // namespace
}  // namespace stagesim::view
