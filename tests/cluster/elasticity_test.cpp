#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

/// Four maps of 10 GiB each on executor 0's host get notice; a later job reads them.
Simulated spot(std::string_view notice, const std::vector<std::string>& settings) {
    return Simulated(map_reduce(8, 2, R"("duration": "1s", "output_bytes": "10g")") + R"(
        "jobs": [{"stage": "map", "map_stage": true}, {"stage": "reduce", "at": "10m"}],
        "faults": [{"kind": "decommission", "host": "host0", "at": "5s", "notice": ")" +
                         std::string(notice) + R"("}])",
                     settings);
}

const std::vector<std::string>& migrating() {
    static const std::vector<std::string> settings{"spark.decommission.enabled=true",
                                                   "spark.storage.decommission.enabled=true"};
    return settings;
}

std::size_t maps_run_again(const Simulated& run) {
    return run.count("task_launched stage=map") - 8;
}

TEST_CASE("without decommissioning the notice is ignored, and the host just dies") {
    const Simulated run = spot("2m", {});
    CHECK(run.count("executor_decommissioning") == 0);
    CHECK(run.time_of("executor_removed reason=host_lost") == 125050ms);
    CHECK(maps_run_again(run) == 4);
}

TEST_CASE("without migration an idle executor leaves at its first poll, with its outputs") {
    const Simulated run = spot("2m", {"spark.decommission.enabled=true"});
    CHECK(run.time_of("executor_exited reason=decommissioned") == 6s);
    CHECK(maps_run_again(run) == 4);
    CHECK(run.count("executor_added host=host2") == 1);
}

TEST_CASE("migration races the notice") {
    const Simulated in_time = spot("2m", migrating());
    CHECK(in_time.count("map_output_migrated executor=1") == 4);
    CHECK(maps_run_again(in_time) == 0);
    // The uploads take 40 s, so it is the scan at 65 s that finds nothing left.
    const Duration exit = in_time.time_of("executor_exited reason=decommissioned");
    CHECK((exit >= 65s && exit <= 66s));

    const Simulated too_late = spot("25s", migrating());
    CHECK(too_late.count("map_output_migrated") == 2);
    CHECK(maps_run_again(too_late) == 2);
}

TEST_CASE("a decommissioning executor finishes its tasks and gets no more") {
    const Simulated run(R"("stages": [{"name": "s", "partitions": 12, "duration": "10s"}],
        "faults": [{"kind": "decommission", "executor": "0", "at": "1s"}])",
                        migrating());
    CHECK(run.count("task_launched executor=0") == 2);
    CHECK(run.count("task_ended executor=0 outcome=success") == 2);
    CHECK(run.summary().tasks.failed == 0);
}

std::string two_bursts() {
    return map_reduce(30, 1, R"("duration": "1m")") + R"("cluster": {"cores": 1},
        "conf": {"spark.dynamicAllocation.enabled": true},
        "jobs": [{"stage": "map", "map_stage": true}, {"stage": "reduce", "at": "10m"}])";
}

TEST_CASE("dynamic allocation doubles its requests each second up to the need") {
    const Simulated run(two_bursts());
    CHECK(run.time_of("allocation_changed target=1") == 1s);
    CHECK(run.time_of("allocation_changed target=3") == 2s);
    CHECK(run.time_of("allocation_changed target=7") == 3s);
    CHECK(run.time_of("allocation_changed target=15") == 4s);
    CHECK(run.time_of("allocation_changed target=30") == 5s);
    CHECK(run.count("executor_added") == 30);
    CHECK(Simulated(two_bursts(), {"spark.dynamicAllocation.executorAllocationRatio=0.5"})
              .count("executor_added") == 15);
}

TEST_CASE("shuffle tracking keeps executors that hold outputs, unless it times out") {
    CHECK(Simulated(two_bursts()).count("executor_removed") == 0);

    const Simulated timed_out(two_bursts(), {"spark.dynamicAllocation.shuffleTracking.timeout=2m"});
    CHECK(timed_out.count("executor_removed reason=idle") == 30);
    CHECK(timed_out.count("task_launched stage=map") == 60);
}

TEST_CASE("with the shuffle service, idle executors go after a minute, down to the minimum") {
    const Simulated run(two_bursts(), {"spark.shuffle.service.enabled=true",
                                       "spark.dynamicAllocation.minExecutors=2"});
    CHECK(run.count("executor_removed reason=idle") == 28);
    const Duration idle = run.time_of("executor_exited") - run.time_of("task_ended");
    CHECK((idle >= 60s && idle <= 60200ms));
    CHECK(run.time_of("executor_removed") == run.time_of("executor_exited") + 5s);
    CHECK(run.count("task_launched stage=map") == 30);
    CHECK(run.summary().executors_lost == 0);
}

TEST_CASE("with decommissioning on, idle executors hand their outputs to those that stay") {
    std::vector<std::string> settings = migrating();
    settings.emplace_back("spark.dynamicAllocation.shuffleTracking.enabled=false");
    settings.emplace_back("spark.dynamicAllocation.minExecutors=2");
    const Simulated run(two_bursts(), settings);
    CHECK(run.count("message_delivered message=DecommissionExecutor") == 28);
    CHECK(run.count("executor_removed reason=idle") == 28);
    CHECK(run.count("map_output_migrated") >= 28);
}

}  // namespace
}  // namespace stagesim::test
