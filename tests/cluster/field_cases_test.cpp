#include "cluster/simulated.hpp"
#include "stagesim/document.hpp"

namespace stagesim::test {
namespace {

// Situations that Spark's users have reported. The results follow from Spark's rules.

TEST_CASE("spot losses use up a stage's attempts (SPARK-40481)") {
    std::string job =
        map_reduce(12, 12) + R"("cluster": {"executors": 6, "cores": 1}, "faults": [)";
    for (int attempt = 0; attempt < 4; ++attempt) {
        job += std::string(attempt > 0 ? "," : "") +
               R"({"kind": "kill_host", "host": {"holding": {"stage": "map"}},
                   "when": {"event": "stage_submitted", "stage": "reduce", "attempt": )" +
               std::to_string(attempt) + "}}";
    }
    job += "]";
    const Simulated aborted(job);
    CHECK(aborted.summary().jobs.at(0).reason == Reason::consecutive_attempts);
    CHECK(aborted.count("stage_submitted stage=reduce") == 4);
    CHECK(Simulated(job, {"spark.stage.maxConsecutiveAttempts=5"}).succeeded());
}

TEST_CASE("a loss is heard before the fetch failure (SPARK-32003)") {
    const Simulated run(map_reduce(4, 1) + R"("conf": {"spark.shuffle.service.enabled": true},
        "faults": [{"kind": "kill_host", "host": "host1", "host_lost": false,
                    "when": {"event": "task_launched", "stage": "reduce", "executor": "0"}}])");
    CHECK(run.in_order({"executor_removed executor=1", "task_ended outcome=fetch_failed"}));
    CHECK(run.first("map_outputs_removed").id > run.first("task_ended outcome=fetch_failed").id);
    CHECK(run.attempts() == "map.0 reduce.0 map.1 reduce.1");
    CHECK(run.count("stage_submitted stage=map attempt=1 partitions=[1,3]") == 1);
    CHECK(run.succeeded());
}

TEST_CASE("a missing output location costs a stage attempt and blames nobody") {
    const Simulated run(map_reduce(4, 4) + R"("cluster": {"cores": 1},
        "conf": {"spark.task.maxFailures": 1},
        "faults": [{"kind": "kill_executor", "executor": "1", "detected_after": "0ms",
                    "when": {"event": "stage_submitted", "stage": "reduce"}}])");
    CHECK(run.count("task_ended outcome=metadata_fetch_failed") >= 1);
    CHECK(run.count("task_ended outcome=fetch_failed") == 0);
    CHECK(run.count("map_outputs_removed") == 1);
    CHECK(run.attempts() == "map.0 reduce.0 map.1 reduce.1");
    CHECK(run.count("stage_submitted stage=map attempt=1 partitions=[1,3]") == 1);
    CHECK(run.succeeded());
}

TEST_CASE("a zombie's late success counts (SPARK-23433, SPARK-27065)") {
    const Simulated run(R"("cluster": {"executors": 3, "cores": 4},
        "conf": {"spark.shuffle.reduceLocality.enabled": false}, "stages": [
        {"name": "m0", "partitions": 2, "duration": "1s"},
        {"name": "m1", "partitions": 10, "parents": ["m0"],
         "duration": ["1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "10s"]},
        {"name": "r", "partitions": 1, "parents": ["m1"]}],
        "faults": [{"kind": "fail_task", "stage": "m1", "partition": 0, "as": "fetch_failed", "times": 1}])");
    CHECK(run.in_order({"stage_failed stage=m1 attempt=0", "stage_submitted stage=m1 attempt=1",
                        "task_ended stage=m1 stage_attempt=0 partition=9 outcome=success",
                        "map_output_registered stage=m1 partition=9",
                        "stage_completed stage=m1 attempt=1"}));
    CHECK(run.time_of("stage_completed stage=m1") ==
          run.time_of("task_ended stage=m1 partition=9"));
    CHECK(run.count("stage_submitted stage=m1") == 2);
    CHECK(run.succeeded());
}

TEST_CASE("speculation meets a loss (SPARK-13931, SPARK-25211)") {
    const Simulated run(map_reduce(4, 2) + R"("cluster": {"executors": 3},
        "conf": {"spark.speculation": true, "spark.speculation.quantile": 0.75}, "faults": [
        {"kind": "slow_task", "stage": "map", "partition": 2, "stage_attempt": 0, "attempt": 0, "factor": 100},
        {"kind": "delay_message", "message": "KillTask", "by": "5s"},
        {"kind": "kill_executor", "executor": "1", "when": {"event": "stage_completed", "stage": "map"}}])");
    CHECK(run.in_order({"stage_completed stage=map", "executor_removed executor=1",
                        "task_ended stage=map partition=2 outcome=killed"}));
    CHECK(run.count("task_ended outcome=resubmitted") == 0);
    CHECK(run.count("stage_submitted stage=map attempt=1 partitions=1") == 1);
    CHECK(run.succeeded());
}

TEST_CASE("a cancelled job's fetches leave the links to the next job") {
    const Simulated run(R"("cluster": {"executors": 2, "cores": 1},
        "conf": {"spark.shuffle.reduceLocality.enabled": false},
        "stages": [{"name": "big", "partitions": 2, "duration": "1s", "output_bytes": "300g"},
                   {"name": "slow", "partitions": 2, "duration": "1s", "parents": ["big"]},
                   {"name": "small", "partitions": 2, "duration": "1s", "output_bytes": "1m"},
                   {"name": "quick", "partitions": 2, "duration": "1s", "parents": ["small"]}],
        "jobs": [{"name": "first", "stage": "slow"}, {"stage": "quick", "at": "10s"}],
        "faults": [{"kind": "cancel_job", "job": "first", "at": "2s"}])");
    CHECK(just_after(run.time_of("job_ended outcome=succeeded"), 12s));
}

TEST_CASE("a burst of crashes ends no application while replacements start") {
    const Simulated run(R"("cluster": {"executors": 3, "cores": 1},
        "stages": [{"name": "s", "partitions": 12, "duration": "2s"}],
        "faults": [{"kind": "kill_executor", "executor": "0", "at": "5s"},
                   {"kind": "kill_executor", "executor": "1", "at": "5.2s"},
                   {"kind": "kill_executor", "executor": "2", "at": "5.4s"}])",
                        {"spark.deploy.maxExecutorRetries=2"});
    CHECK(run.succeeded());
}

TEST_CASE("when most hosts have notice at once, every output still finds one that stays") {
    const Simulated run(
        map_reduce(32, 160, R"("duration": "10s", "output_bytes": "10m")", R"("duration": "20s")") +
            R"("cluster": {"executors": 16, "cores": 1},
        "faults": [{"kind": "decommission", "whole_host": true, "fraction": 0.75, "at": "25s"}])",
        {"spark.decommission.enabled=true", "spark.storage.decommission.enabled=true"});
    CHECK(run.summary().outputs_migrated == 24);
    CHECK(run.summary().outputs_lost == 0);
}

TEST_CASE("outputs that no job needs any more are neither migrated nor lost, once cleaned") {
    const bool cleaned = GENERATE(true, false);
    const Simulated run(R"("cluster": {"executors": 2, "cores": 1},
        "conf": {"spark.decommission.enabled": true, "spark.storage.decommission.enabled": true},
        "stages": [{"name": "map", "partitions": 2, "duration": "1s"},
                   {"name": "reduce", "partitions": 2, "duration": "1s", "parents": ["map"]},
                   {"name": "other", "partitions": 2, "duration": "1s"}],
        "jobs": [{"stage": "reduce"}, {"stage": "other", "at": "1h"}],
        "faults": [{"kind": "decommission", "executor": "0", "at": "40m"}])",
                        {cleaned ? "spark.cleaner.periodicGC.interval=30min"
                                 : "spark.cleaner.referenceTracking=false"});
    CHECK(run.summary().outputs_migrated == (cleaned ? 0 : 1));
    CHECK(run.summary().outputs_lost == 0);
}

TEST_CASE("heartbeats through weeks of healthy work meet no limit") {
    // Over six million steps, of which only the last few finish a task.
    const Summary summary = Simulator(parse_scenario(R"({"cluster": {"executors": 10, "cores": 1},
        "stages": [{"name": "train", "partitions": 10, "duration": "25d"}],
        "faults": [{"kind": "delay_message", "probability": 0.001, "by": "100ms"}]})"))
                                .run()
                                .summary;
    CHECK(summary.outcome == Outcome::succeeded);
}

TEST_CASE(
    "idle executors that are decommissioned with their output make a circle, which is named") {
    // The testbed's dynamic-decommission-loop shows the circle on real Spark.
    Scenario scenario = parse_scenario(R"({"cluster": {"cores": 1},
        "conf": {"spark.dynamicAllocation.enabled": true, "spark.shuffle.service.enabled": true,
                 "spark.dynamicAllocation.maxExecutors": 50, "spark.decommission.enabled": true},
        "stages": [{"name": "m", "partitions": 200, "duration": {"uniform": ["1m", "10m"]}},
                   {"name": "r", "partitions": 1, "duration": "1s", "parents": ["m"]}]})");
    const bool migrates = GENERATE(false, true);
    if (migrates) scenario.conf["spark.storage.decommission.enabled"] = "true";
    const Summary summary = Simulator(scenario).run().summary;
    CHECK(summary.outcome == (migrates ? Outcome::succeeded : Outcome::stopped));
    if (!migrates) CHECK_THAT(summary.hang_reason, contains("decommissioning idle executors"));
}

TEST_CASE("a stage may be attempted thousands of times while it gets on") {
    const Summary summary = Simulator(parse_scenario(R"({"cluster": {"executors": 4, "cores": 1},
        "conf": {"spark.stage.maxConsecutiveAttempts": 100000},
        "stages": [{"name": "m", "partitions": 8, "duration": "1s"},
                   {"name": "r", "partitions": 40000, "duration": "10s", "parents": ["m"]}],
        "faults": [{"kind": "kill_host", "every": "1m"}]})"))
                                .run()
                                .summary;
    CHECK(summary.outcome == Outcome::succeeded);
    CHECK(summary.stage_attempts.size() > 2000);
}

}  // namespace
}  // namespace stagesim::test
