#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

// Scenarios written to match eight runs of a real Spark 4.1.2 with two executors of two cores.
// The expected outcomes, stage attempts and request counts are those in its logs.

Simulated five_stages(std::string_view faults, std::vector<std::string> settings = {}) {
    settings.emplace_back("spark.shuffle.readHostLocalDisk=false");
    return Simulated(R"("cluster": {"executors_per_host": 2}, "stages": [
        {"name": "0", "partitions": 4, "duration": "1s"},
        {"name": "1", "partitions": 4, "duration": "1s"},
        {"name": "2", "partitions": 4, "duration": "1s"},
        {"name": "3", "partitions": 4, "duration": "1s", "parents": ["1", "2"]},
        {"name": "4", "partitions": 4, "duration": "1s", "parents": ["0", "3"]}],
        "faults": [)" + std::string(faults) +
                         "]",
                     settings);
}

constexpr std::string_view each_once = "0.0 1.0 2.0 3.0 4.0";

TEST_CASE("real run: clean") {
    const Simulated run = five_stages("");
    CHECK(run.attempts() == each_once);
    CHECK(run.summary().tasks.launched == 20);
    CHECK(run.summary().tracker_requests == 8);
    CHECK(run.events<EpochRaised>("epoch_raised").back().epoch == 4);
}

TEST_CASE("real run: task-retry") {
    const Simulated run =
        five_stages(R"({"kind": "fail_task", "stage": "3", "partition": 1, "times": 2})");
    CHECK(run.succeeded());
    CHECK(run.attempts() == each_once);
    CHECK(run.summary().tasks.failed == 2);
}

TEST_CASE("real run: task-abort") {
    const Simulated run = five_stages(R"({"kind": "fail_task", "stage": "3", "partition": 1})");
    CHECK(run.summary().jobs.at(0).reason == Reason::task_failures);
    CHECK(run.attempts() == "0.0 1.0 2.0 3.0");
    CHECK(run.summary().tasks.failed == 4);
}

std::string halt_in(std::string_view stage) {
    const std::string task = R"("stage": ")" + std::string(stage) + R"(", "partition": 1)";
    return R"({"kind": "kill_executor", "executor": {"running": {)" + task +
           R"(}}, "when": {"event": "task_launched", )" + task + R"(}, "after": "500ms"})";
}

TEST_CASE("real run: executor-loss-stage3") {
    const Simulated run = five_stages(halt_in("3"));
    CHECK(run.succeeded());
    CHECK(run.attempts() == "0.0 1.0 2.0 3.0 1.1 2.1 3.1 0.1 4.0");
    CHECK(run.count("task_ended outcome=executor_lost") == 2);
    CHECK(run.count("task_ended outcome=fetch_failed") == 2);
}

TEST_CASE("real run: executor-loss-stage4") {
    const Simulated run = five_stages(halt_in("4"));
    CHECK(run.succeeded());
    CHECK(run.attempts() == "0.0 1.0 2.0 3.0 4.0 0.1 1.1 2.1 3.1 4.1");
    CHECK(run.events<StageSubmitted>("stage_submitted").back().partitions.size() == 2);
}

TEST_CASE("real run: fetch-failure") {
    const Simulated run = five_stages(R"({"kind": "lose_map_output", "stage": "0", "executor": "1",
        "when": {"event": "stage_submitted", "stage": "3"}})");
    CHECK(run.succeeded());
    CHECK(run.attempts() == "0.0 1.0 2.0 3.0 4.0 0.1 1.1 2.1 3.1 4.1");
    CHECK(run.summary().fetch_failures == 4);
    CHECK(run.summary().tasks.launched == 20 + 4 * 2 + 4);
    CHECK(run.summary().tracker_requests == 16);
    CHECK(run.events<EpochRaised>("epoch_raised").back().epoch == 13);
}

Simulated with_straggler(std::string_view executors_per_host) {
    return five_stages(
        R"({"kind": "slow_task", "stage": "3", "partition": 1, "attempt": 0, "factor": 10})",
        {"spark.speculation=true", "spark.speculation.quantile=0.75",
         "spark.speculation.multiplier=1.5",
         "cluster.executors_per_host=" + std::string(executors_per_host)});
}

TEST_CASE("real run: speculation") {
    const Simulated run = with_straggler("1");
    CHECK(run.attempts() == each_once);
    CHECK(run.in_order({"task_launched partition=1 speculative=true",
                        "task_ended partition=1 outcome=success",
                        "task_ended partition=1 outcome=killed"}));
    CHECK(run.summary().duration < 7s);
}

TEST_CASE("real run: speculation-one-host") {
    const Simulated run = with_straggler("2");
    CHECK(run.attempts() == each_once);
    CHECK(run.count("task_speculatable") == 1);
    CHECK(run.count("task_launched speculative=true") == 0);
    CHECK(run.summary().duration > 14s);
}

}  // namespace
}  // namespace stagesim::test
