#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

std::string long_job(std::string_view faults) {
    return R"("stages": [{"name": "s", "partitions": 4, "duration": "20m"}], "faults": [)" +
           std::string(faults) + "]";
}

TEST_CASE("a crash is heard after detected_after, and the replacement takes the next id") {
    const Simulated run(long_job(R"({"kind": "kill_executor", "executor": "0", "at": "1s"})"));
    CHECK(run.time_of("executor_removed executor=0 reason=crashed") == 1050ms);
    CHECK(just_after(run.time_of("executor_added executor=2 host=host0"), 3050ms));
    CHECK(run.count("task_ended outcome=executor_lost caused_by_app=true") == 2);
    CHECK(run.succeeded());
}

TEST_CASE("a lost host absolves its tasks, and its executors are replaced on a new one") {
    const Simulated run(long_job(R"({"kind": "kill_host", "host": "host0", "at": "1s"})"),
                        {"cluster.executors=4", "cluster.executors_per_host=2"});
    CHECK(run.count("task_ended outcome=executor_lost caused_by_app=false") == 2);
    CHECK(run.count("executor_added host=host2") == 2);
    CHECK(run.count("host_removed host=host0") == 1);
}

TEST_CASE("a freeze or a partition is found 120 to 180 s after the last heartbeat") {
    const std::string kind = GENERATE("freeze_executor", "partition_network");
    const int seed = GENERATE(range(1, 6));
    const Simulated run(long_job(R"({"kind": ")" + kind + R"(", "executor": "1", "at": "95s"})"),
                        {"seed=" + std::to_string(seed)});
    // The last beat is between 85 and 95 s.
    const Duration removal = run.time_of("executor_removed executor=1 reason=heartbeat_timeout");
    CHECK((removal > 85s + 120s && removal <= 95s + 180s));
    CHECK(run.count("task_ended outcome=executor_lost caused_by_app=true") == 2);
    CHECK(run.succeeded());
}

TEST_CASE("a shorter network time-out finds a frozen executor sooner") {
    const Simulated run(long_job(R"({"kind": "freeze_executor", "executor": "1", "at": "1s"})"),
                        {"spark.network.timeout=30s", "spark.network.timeoutInterval=20s"});
    CHECK(run.time_of("executor_removed") > 30s);
    CHECK(run.time_of("executor_removed") <= 30s + 20s);
}

TEST_CASE("a frozen executor is still given tasks, and takes them up when it thaws") {
    const Simulated run(long_job(R"({"kind": "freeze_executor", "executor": "1", "for": "100s"})"));
    CHECK(run.time_of("task_launched executor=1") == 0s);
    CHECK(run.time_of("message_delivered message=LaunchTask to=1") == 100s);
    CHECK(run.summary().executors_lost == 0);
    CHECK(just_after(run.summary().duration, 20min + 100s));
}

TEST_CASE("a freeze stops running tasks for its length, and a slowdown stretches them") {
    const Simulated frozen(long_job(R"({"kind": "freeze_executor", "at": "1m", "for": "50s"})"));
    CHECK(just_after(frozen.summary().duration, 20min + 50s));
    const Simulated slowed(
        long_job(R"({"kind": "slow_executor", "at": "1m", "for": "4m", "factor": 4})"));
    CHECK(just_after(slowed.summary().duration, 23min));
}

TEST_CASE("the master gives up a silent host after 45 to 120 s") {
    const int seed = GENERATE(range(1, 11));
    const Duration death = 7s * seed;
    const Simulated run(
        long_job(R"({"kind": "kill_host", "host": "host1", "silent": true, "at": ")" +
                 std::to_string(7 * seed) + R"(s"})"),
        {"seed=" + std::to_string(seed)});
    const Duration found = run.time_of("executor_removed executor=1 reason=host_lost") - death;
    CHECK((found >= 45s && found <= 120s));
}

TEST_CASE("dropped heartbeats cost a healthy executor its life") {
    const Simulated run(
        long_job(R"({"kind": "drop_message", "message": "Heartbeat", "from": "0"})"));
    const Duration removal = run.time_of("executor_removed executor=0 reason=heartbeat_timeout");
    CHECK((removal > 120s && removal <= 180s));
    CHECK(run.count("message_sent message=Heartbeat from=1") == 0);
}

TEST_CASE("an executor whose heartbeats keep failing exits, and is not held against its tasks") {
    const Simulated run(
        long_job(R"({"kind": "drop_message", "message": "HeartbeatResponse", "to": "0"})"));
    const Duration exit = run.time_of("executor_exited executor=0 reason=heartbeats_failed");
    CHECK((exit >= 610s && exit < 620s));  // The first beat at 10 to 20 s, then 60 time-outs.
    CHECK(run.count("task_ended outcome=executor_lost caused_by_app=false") == 2);
}

TEST_CASE("with no executor left and none coming, the run hangs") {
    const Simulated run(long_job(R"({"kind": "kill_executor", "fraction": 1, "at": "1s"})"),
                        {"cluster.replace_after=never"});
    CHECK(run.summary().outcome == Outcome::hung);
    CHECK_THAT(run.summary().hang_reason, contains("no usable executor"));
}

TEST_CASE("ten abnormal exits fail the application if no process runs or starts") {
    const std::string all_die = long_job(R"({"kind": "kill_executor", "fraction": 1, "at": "1s"})");
    CHECK(Simulated(all_die, {"cluster.executors=10"}).succeeded());
    const Simulated nine(all_die, {"cluster.executors=9", "cluster.replace_after=never"});
    CHECK(nine.summary().outcome == Outcome::hung);
    const Simulated run(all_die, {"cluster.executors=10", "cluster.replace_after=never"});
    CHECK(run.summary().jobs.at(0).reason == Reason::executor_failures);
}

TEST_CASE("a run that keeps busy for ever stops at its limit") {
    const Simulated run(
        R"("cluster": {"replace_after": "100d"}, "conf": {"spark.task.maxFailures": 1000},
        "stages": [{"name": "s", "partitions": 1, "duration": "1s"}],
        "faults": [{"kind": "kill_executor", "probability": 1}])");
    CHECK(run.summary().outcome == Outcome::stopped);
    CHECK_THAT(run.summary().hang_reason, contains("limit"));
}

}  // namespace
}  // namespace stagesim::test
