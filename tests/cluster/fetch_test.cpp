#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

/// One map on executor 0, and then a reducer on executor 1 in a job of its own, at 10 s.
Simulated remote_read(std::string_view faults, std::vector<std::string> settings = {},
                      std::string_view bytes = "1k") {
    settings.insert(settings.begin(), {"cluster.cores=1", "cluster.replace_after=never",
                                       "spark.shuffle.reduceLocality.enabled=false"});
    // `blocker` keeps executor 0 busy.
    return Simulated(R"("stages": [
        {"name": "map", "partitions": 1, "duration": "1s", "output_bytes": ")" +
                         std::string(bytes) + R"("},
        {"name": "blocker", "partitions": 1, "duration": "20m"},
        {"name": "reduce", "partitions": 1, "duration": "1s", "parents": ["map"]}],
        "jobs": [{"stage": "map", "map_stage": true}, {"stage": "blocker", "at": "5s"},
                 {"stage": "reduce", "at": "10s"}],
        "faults": [)" + std::string(faults) +
                         "]",
                     settings);
}

Duration time_to_fail(const Simulated& run) {
    return run.time_of("fetch_failed source=0") - run.time_of("fetch_started");
}

/// The fault comes when the reader has the location, and before it connects.
std::string before_fetch(std::string_view fault) {
    return "{" + std::string(fault) + R"(, "when": {"event": "tracker_request_served"}})";
}

TEST_CASE("a fetch takes its remote bytes over the bandwidth; local bytes are free") {
    const Simulated remote = remote_read("", {}, "3g");
    CHECK(remote.time_of("fetch_finished") - remote.time_of("fetch_started") == 3s);
    const Simulated same_host = remote_read("", {"cluster.executors_per_host=2"}, "3g");
    CHECK(same_host.count("fetch_started bytes=0") == 1);
    const Simulated over_loopback = remote_read(
        "", {"cluster.executors_per_host=2", "spark.shuffle.readHostLocalDisk=false"}, "3g");
    CHECK(over_loopback.count("fetch_started bytes=3221225472") == 1);
}

TEST_CASE("an executor's tasks share its bandwidth, and each reader divides by its own width") {
    const Simulated run(map_reduce(2, 4, R"("output_bytes": "4g")") + R"("seed": 1)");
    // Each of the two tasks on executor 0 reads a quarter of the other executor's map.
    const auto ends = run.all("fetch_finished executor=0");
    REQUIRE(ends.size() == 2);
    CHECK(ends[1]->t - run.first("fetch_started").t == 2s);
}

TEST_CASE("a crashed source fails the fetch at the first attempt at which the driver knows") {
    const auto [detected, expected] = GENERATE(
        table<std::string, int>({{"0ms", 0}, {"50ms", 5}, {"7s", 10}, {"12s", 15}, {"1m", 15}}));
    CHECK(time_to_fail(remote_read(
              before_fetch(R"("kind": "kill_executor", "executor": "0", "detected_after": ")" +
                           detected + '"'))) == 1s * expected);
}

TEST_CASE("a source that dies in mid-transfer costs one retry") {
    const Simulated run =
        remote_read(R"({"kind": "kill_executor", "executor": "0", "at": "12s"})", {}, "10g");
    CHECK(run.time_of("fetch_retried error=reset") == 12s);
    CHECK(run.time_of("fetch_failed") == 17s);
}

TEST_CASE("the shuffle service outlives its executor, but not its host") {
    const std::vector<std::string> service{"spark.shuffle.service.enabled=true"};
    CHECK(remote_read(before_fetch(R"("kind": "kill_executor", "executor": "0")"), service)
              .count("fetch_failed") == 0);
    CHECK(time_to_fail(remote_read(before_fetch(R"("kind": "kill_host", "host": "host0")"),
                                   service)) == 15s);
}

TEST_CASE("a source that does not answer takes time-outs to give up on") {
    const std::string silent =
        before_fetch(R"("kind": "kill_host", "host": "host0", "silent": true)");
    CHECK(time_to_fail(remote_read(silent)) == 120s);
    CHECK(time_to_fail(remote_read(silent, {"spark.worker.timeout=1000"})) == 245s);
    CHECK(time_to_fail(remote_read(silent, {"spark.shuffle.service.enabled=true"})) == 495s);
    CHECK(time_to_fail(remote_read(before_fetch(
              R"("kind": "partition_network", "executor": "0", "from": "1")"))) == 495s);
    CHECK(time_to_fail(remote_read(before_fetch(R"("kind": "freeze_executor", "executor": "0")"),
                                   {"spark.storage.blockManagerHeartbeatTimeoutMs=1h"})) == 495s);
}

TEST_CASE("a fetch outlasts a short partition or a reset") {
    const Simulated cut = remote_read(
        R"({"kind": "partition_network", "executor": "1", "from": "0", "at": "9s", "for": "30s"})");
    CHECK(just_after(cut.time_of("fetch_finished"), 39s));
    const Simulated reset = remote_read(
        R"({"kind": "reset_connection", "executor": "1", "from": "0", "at": "11s"})", {}, "2g");
    CHECK(reset.count("fetch_retried") == 1);
    CHECK(reset.time_of("fetch_finished") == 18s);
    CHECK(reset.summary().executors_lost == 0);
}

TEST_CASE("a fetch waits only for the sources that were in trouble while it needed them") {
    // Thirty of the hundred are frozen at any time, for longer than the job may take.
    const Simulated run(map_reduce(100, 100) + R"("cluster": {"executors": 100, "cores": 1},
        "faults": [{"kind": "freeze_executor", "every": "300ms", "for": "10s", "times": 3000}])");
    CHECK(run.succeeded());
    CHECK(run.summary().duration < 2min);
}

TEST_CASE("a missing file fails at once, and an empty block is never fetched") {
    const std::string lose = R"({"kind": "lose_map_output", "stage": "map", "partition": 0})";
    CHECK(time_to_fail(remote_read(lose)) == 0s);
    CHECK(remote_read(lose, {}, "0b").count("fetch_failed") == 0);
}

TEST_CASE("a task with a newer epoch clears the cache, and one with the same epoch does not") {
    const Simulated run(R"("cluster": {"executors": 1, "cores": 1}, "stages": [
        {"name": "a", "partitions": 1}, {"name": "b", "partitions": 3, "parents": ["a"]},
        {"name": "c", "partitions": 3, "parents": ["a", "b"]}])");
    CHECK(run.count("tracker_request_queued shuffle=0") == 2);
    CHECK(run.count("tracker_request_queued shuffle=1") == 1);
    CHECK(run.count("tracker_cache_cleared epoch=2") == 1);
}

}  // namespace
}  // namespace stagesim::test
