#include <set>

#include "cluster/simulated.hpp"

namespace stagesim::test {
namespace {

std::string with_faults(std::string_view faults) {
    return map_reduce(8, 8) + R"("cluster": {"executors": 4}, "faults": [)" + std::string(faults) +
           "]";
}

TEST_CASE("a when fault fires after the step of its nth match, at the same instant") {
    const Simulated run(with_faults(R"({"kind": "kill_executor", "executor": "0",
        "when": {"event": "task_launched"}, "nth": 3})"));
    const Record& injected = run.first("fault_injected");
    CHECK(injected.cause == run.all("task_launched").at(2)->id);
    CHECK(injected.t == Instant{});
    CHECK(injected.id > run.all("task_launched").at(7)->id);
}

TEST_CASE("a role picks whoever runs a task or holds an output") {
    const Simulated running(with_faults(R"({"kind": "kill_executor", "at": "500ms",
        "executor": {"running": {"stage": "map", "partition": 6}}})"));
    CHECK(running.count("fault_injected executor=2") == 1);
    const Simulated holding(with_faults(
        R"({"kind": "kill_host", "host": {"holding": {"stage": "map", "partition": 3}}})"));
    CHECK(holding.in_order({"map_output_registered partition=3", "fault_injected host=host3"}));
}

TEST_CASE("a fault that finds no victim has not fired") {
    const Simulated run(with_faults(
        R"({"kind": "kill_executor", "at": "500ms", "executor": {"running": {"stage": "reduce"}}})"));
    CHECK(run.summary().faults_fired.empty());
}

TEST_CASE("draws take distinct victims from among those allowed") {
    std::set<ExecutorId> ever;
    for (int seed = 1; seed <= 12; ++seed) {
        const Simulated run(with_faults(R"({"kind": "kill_executor", "at": "1ms", "count": 2,
            "among": ["0", "1", "host3"]})"),
                            {"seed=" + std::to_string(seed)});
        const auto hits = run.events<FaultInjected>("fault_injected");
        REQUIRE(hits.size() == 2);
        CHECK(hits[0].executor != hits[1].executor);
        ever.insert({hits[0].executor, hits[1].executor});
    }
    CHECK(ever == std::set{ExecutorId{0}, ExecutorId{1}, ExecutorId{3}});
    CHECK(Simulated(with_faults(R"({"kind": "kill_host", "at": "1ms", "fraction": 0.75})"))
              .count("fault_injected") == 3);
}

TEST_CASE("every is a mean for the cluster, or for each host") {
    const std::string job = R"("cluster": {"executors": 4},
        "stages": [{"name": "s", "partitions": 1, "duration": "1000s"}],
        "faults": [{"name": "f", "kind": "slow_executor", "factor": 1, "for": "1ms", "every": "4s"}])";
    // Poisson counts, within four standard deviations.
    const auto whole = static_cast<double>(Simulated(job).count("fault_injected"));
    CHECK(whole == Approx(250).margin(64));
    const auto each =
        static_cast<double>(Simulated(job, {"faults.f.per=host"}).count("fault_injected"));
    CHECK(each == Approx(1000).margin(127));
}

TEST_CASE("probability is drawn per task attempt") {
    const Simulated run(R"("conf": {"spark.task.maxFailures": 100},
        "stages": [{"name": "s", "partitions": 800}], "faults": [{"kind": "fail_task", "probability": 0.2}])");
    // 800 geometric variables with mean 1/4 and variance 5/16.
    CHECK(static_cast<double>(run.summary().tasks.failed) == Approx(200).margin(64));
}

TEST_CASE("a random fault keeps no run alive") {
    const Simulated run(
        with_faults(R"({"kind": "drop_message", "message": "LaunchTask", "times": 1},
        {"kind": "kill_executor", "every": "100d"})"));
    CHECK(run.summary().outcome == Outcome::hung);
    CHECK(run.count("executor_removed") == 0);
}

TEST_CASE("a rule holds from its trigger for its length") {
    const Simulated run(
        with_faults(R"({"kind": "slow_task", "factor": 3, "at": "500ms", "for": "1s"})"));
    CHECK(run.count("fault_injected stage=map") == 0);
    CHECK(just_after(run.summary().duration, 4s));
}

TEST_CASE("a task can fail as a fetch failure or a lost result") {
    const Simulated fetch(with_faults(
        R"({"kind": "fail_task", "stage": "reduce", "partition": 0, "as": "fetch_failed", "times": 1})"));
    CHECK(fetch.attempts() == "map.0 reduce.0 map.1 reduce.1");
    const Simulated lost(with_faults(
        R"({"kind": "fail_task", "stage": "reduce", "partition": 0, "as": "result_lost", "times": 1})"));
    CHECK(lost.in_order({"message_sent stage=reduce partition=0 state=FINISHED",
                         "task_ended outcome=result_lost", "task_launched attempt=1"}));
}

TEST_CASE("cancelling a job kills its tasks, and a job that waits for it does not run") {
    const Simulated run(R"("stages": [{"name": "a", "partitions": 2, "duration": "1m"},
        {"name": "b", "partitions": 1}, {"name": "c", "partitions": 1}],
        "jobs": [{"stage": "a"}, {"stage": "b", "after": 0},
                 {"stage": "c", "after": 0, "delay": "2s", "even_after_failure": true}],
        "faults": [{"kind": "cancel_job", "job": 0, "at": "1s"}])");
    CHECK(run.time_of("task_ended outcome=killed") == 1002ms);
    CHECK(run.count("job_skipped stage=b") == 1);
    CHECK(run.time_of("job_submitted stage=c") == 3s);
}

std::vector<Duration> durations_of_reduce(const Simulated& run) {
    std::vector<Duration> durations;
    for (int partition = 0; partition < 8; ++partition) {
        const std::string which = " stage=reduce partition=" + std::to_string(partition);
        const Record& done = *run.all("message_sent state=FINISHED" + which).back();
        const std::string task = std::to_string(number(std::get<MessageSent>(done.event).task));
        durations.push_back(done.t - run.first("fetch_finished task=" + task).t);
    }
    return durations;
}

TEST_CASE("adding a fault or an executor leaves every task's duration as it was") {
    const std::string_view random = R"("duration": {"exponential": {"mean": "1s"}})";
    const std::string job = map_reduce(8, 8, random, random);
    const Simulated plain(job + R"("seed": 5)");
    const Simulated disturbed(job + R"("seed": 5, "cluster": {"executors": 3},
        "faults": [{"kind": "kill_executor", "at": "300ms"}])");
    CHECK(durations_of_reduce(plain) == durations_of_reduce(disturbed));
    CHECK(durations_of_reduce(plain) != durations_of_reduce(Simulated(job + R"("seed": 6)")));
}

}  // namespace
}  // namespace stagesim::test
