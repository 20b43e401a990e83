#include "cluster/simulated.hpp"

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

}  // namespace
}  // namespace stagesim::test
