#include <map>
#include <utility>

#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

constexpr std::string_view one_task =
    R"("cluster": {"executors": 1}, "stages": [{"name": "s", "partitions": 1, "duration": "1s"}],)";

TEST_CASE("a task costs its duration and one latency each way") {
    const Simulated run(std::string(one_task) + R"("network": {"latency": "7ms"})");
    CHECK(run.summary().duration == 1014ms);
    CHECK(run.in_order({"message_sent message=LaunchTask", "message_delivered message=LaunchTask",
                        "message_sent state=RUNNING", "message_sent state=FINISHED"}));
}

TEST_CASE("no message overtakes another on its connection, whatever the latency and loss") {
    const Simulated run(map_reduce(40, 40, R"("duration": "3ms")", R"("duration": "3ms")") + R"(
        "cluster": {"executors": 2, "cores": 8},
        "network": {"latency": {"exponential": {"mean": "5ms"}}, "packet_loss": 0.1})");
    std::map<std::pair<ExecutorId, ExecutorId>, MessageId> last;
    bool crossed_between_connections = false;
    MessageId latest = MessageId::none;
    for (const auto& message : run.events<MessageDelivered>("message_delivered")) {
        const auto [previous, is_first] = last.try_emplace({message.from, message.to}, message.id);
        REQUIRE((is_first || std::exchange(previous->second, message.id) < message.id));
        crossed_between_connections |= std::exchange(latest, message.id) > message.id;
    }
    CHECK(crossed_between_connections);
    CHECK(run.count("message_sent") == run.count("message_delivered"));
    CHECK(run.summary().duration > 200ms);  // At least one retransmission.
}

TEST_CASE("a delayed message holds up those behind it") {
    const Simulated run(std::string(one_task) + R"("faults": [
        {"kind": "delay_message", "match": {"state": "RUNNING"}, "by": "3s"}])");
    CHECK(run.time_of("message_delivered state=FINISHED") == 3002ms);
}

TEST_CASE("a dropped launch or final status hangs the job, and the reason says so") {
    const std::string message =
        GENERATE(R"("message": "LaunchTask")", R"("match": {"state": "FINISHED"})");
    const Simulated run(std::string(one_task) + R"("faults": [{"kind": "drop_message", )" +
                        message + "}]");
    CHECK(run.summary().outcome == Outcome::hung);
    CHECK_THAT(run.summary().hang_reason, contains("task 0 of s: its "));
    CHECK_THAT(run.summary().hang_reason, contains("was dropped at"));
}

TEST_CASE("a dropped RUNNING only leaves the task launching, so a crash is not held against it") {
    const Simulated run(std::string(one_task) + R"("faults": [
        {"kind": "drop_message", "match": {"state": "RUNNING"}, "times": 1},
        {"kind": "kill_executor", "at": "500ms"}])",
                        {"spark.task.maxFailures=1"});
    CHECK(run.succeeded());
    CHECK(run.count("task_ended outcome=executor_lost caused_by_app=false") == 1);
}

TEST_CASE("speculation rescues a job from a dropped launch") {
    const Simulated run(map_reduce(10, 1) + R"("conf": {"spark.speculation": true}, "faults": [
        {"kind": "drop_message", "message": "LaunchTask", "times": 1}])");
    CHECK(run.succeeded());
    CHECK(run.count("task_launched speculative=true") == 1);
}

TEST_CASE("an unanswered tracker request fails its waiters one after another, with exceptions") {
    const Simulated run(map_reduce(2, 2) + R"("cluster": {"executors": 1}, "faults": [
        {"kind": "drop_message", "message": "GetMapOutputStatuses", "times": 2}])");
    const auto failures = run.all("task_ended outcome=exception");
    REQUIRE(failures.size() == 2);
    CHECK(just_after(failures[0]->t.time_since_epoch(), 121s));
    CHECK(just_after(failures[1]->t.time_since_epoch(), 241s));
    CHECK(run.summary().fetch_failures == 0);
    CHECK(run.succeeded());
}

TEST_CASE("a reply that comes after the time-out is discarded") {
    const Simulated run(map_reduce(1, 1) + R"("cluster": {"executors": 1}, "faults": [
        {"kind": "delay_message", "message": "MapOutputStatuses", "by": "8s", "times": 1}])",
                        {"spark.rpc.askTimeout=5s"});
    CHECK(run.count("message_delivered message=MapOutputStatuses") == 2);
    CHECK(run.count("tracker_cache_filled") == 1);
}

TEST_CASE("a reset loses what was in flight and ends the executor") {
    const Simulated run(std::string(one_task) + R"("faults": [{"kind": "reset_connection",
        "executor": "0", "when": {"event": "message_sent", "state": "FINISHED"}}])");
    CHECK(run.in_order({"executor_exited reason=connection_reset",
                        "message_dropped state=FINISHED reason=connection_closed",
                        "executor_removed executor=0", "task_ended outcome=success executor=1"}));
}

TEST_CASE("the tracker serialises a shuffle once, and the other dispatchers wait for that") {
    const Simulated run(map_reduce(100, 2) + R"("cluster": {"cores": 50},
        "tracker": {"service_time": "1ms", "serialize_time": "1ms"})");
    const auto served = run.all("tracker_request_served");
    REQUIRE(served.size() == 2);
    CHECK(served[0]->t == run.first("tracker_request_queued").t + 101ms);
    CHECK(served[1]->t == served[0]->t);
}

}  // namespace
}  // namespace stagesim::test
