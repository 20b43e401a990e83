#include "simulation/two_stages.hpp"
#include "stagesim/playback.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim::test {
namespace {

std::vector<std::string> unmet(const std::string& expect, const std::string& faults = "[]") {
    const Simulator simulator(two_stages(R"("expect": )" + expect + R"(, "faults": )" + faults));
    CHECK(simulator.run().unmet_expectations.empty());
    return simulator.run({.apply_expect = true}).unmet_expectations;
}

TEST_CASE("an invalid scenario is refused before it runs") {
    Scenario scenario = two_stages();
    scenario.stages[0].parents = {NodeId{1}};
    CHECK_THROWS_AS(Simulator(scenario), Error);
}

TEST_CASE("the options' seed stands in for the scenario's") {
    const std::string network = R"("network": {"latency": {"uniform": ["1ms", "9ms"]}})";
    const Simulator first(two_stages(network));
    const Simulator other(two_stages(network + R"(, "seed": 5)"));
    CHECK(first.run({.seed = 5}).fingerprint == other.run().fingerprint);
    CHECK(first.run().fingerprint != other.run().fingerprint);
}

TEST_CASE("a run that meets its expect has nothing to answer for") {
    CHECK(unmet(R"({"outcome": "succeeded", "duration": {"min": "150ms", "max": "200ms"},
        "tasks": {"launched": 6, "succeeded": 6, "failed": 0}, "stage_attempts": 2,
        "fetch_failures": 0, "executors_lost": 0,
        "counts": [{"event": "task_launched", "stage": "map", "count": 4}],
        "events": [{"event": "stage_submitted"}, {"event": "stage_submitted"}, {"event": "job_ended"}],
        "never": [{"event": "stage_failed"}]})")
              .empty());
}

TEST_CASE("each part of an expect can fail") {
    using Case = std::pair<std::string, std::string>;
    const Case part = GENERATE(
        Case{R"({"outcome": "hung"})", "the outcome is succeeded, and should be hung"},
        Case{R"({"reason": "cancelled"})", "no job failed for the reason cancelled"},
        Case{R"({"duration": {"max": "150ms"}})", "should be at most 150ms"},
        Case{R"({"tasks": {"launched": 5}})", "tasks.launched is 6, and should be 5"},
        Case{R"({"tasks": {"succeeded": {"max": 5}}})",
             "tasks.succeeded is 6, and should be at most 5"},
        Case{R"({"tasks": {"failed": 1}})", "tasks.failed is 0"},
        Case{R"({"stage_attempts": {"min": 3}})", "stage_attempts is 2, and should be at least 3"},
        Case{R"({"fetch_failures": 1})", "fetch_failures is 0"},
        Case{R"({"executors_lost": 1})", "executors_lost is 0"},
        Case{R"({"counts": [{"event": "task_ended", "stage": "reduce", "count": 3}]})",
             "is 2, and should be 3"},
        Case{R"({"events": [{"event": "stage_failed"}]})", "never occurs"},
        Case{R"({"events": [{"event": "job_ended"}, {"event": "job_submitted"}]})",
             "does not occur after"},
        Case{R"({"events": [{"event": "job_ended"}, {"event": "job_ended"}]})",
             "does not occur after"},
        Case{R"({"never": [{"event": "stage_waiting"}]})", "but at 0s reduce waits for map"});
    const std::vector<std::string> found = unmet(part.first);
    REQUIRE(found.size() == 1);
    CHECK_THAT(found[0], contains(part.second));
}

TEST_CASE("a fault that never fires fails an expect, unless it is random") {
    CHECK(unmet("{}", R"([{"kind": "kill_executor", "every": "1000h"},
                          {"kind": "kill_executor", "name": "late", "at": "1h"}])") ==
          std::vector<std::string>{R"(faults[1] (kill_executor "late") never fired)"});
}

TEST_CASE("a trace is played as it was recorded, not simulated again") {
    const Scratch scratch;
    const auto path = scratch.folder() / "t.jsonl";
    const Scenario scenario = two_stages();
    const RunResult live = record(scenario, path);
    std::string text = read_file(path);
    text.replace(text.find("100ms"), 5, "900ms");

    const Playback playback = Playback::of_trace(InputFile("edited", text));
    text.clear();
    for (int again = 0; again < 2; ++again) {
        CHECK(playback.play({}).fingerprint == live.fingerprint);
        CHECK(playback.play({}).summary.duration == live.summary.duration);
    }
    CHECK(Playback::of_scenario(playback.scenario()).play({}).summary.duration ==
          live.summary.duration + std::chrono::milliseconds(800));
}

TEST_CASE("a run is the same in whatever steps it is advanced, and tells how far it is") {
    const Simulator simulator(two_stages());
    const std::int64_t stride = GENERATE(1, 7, 1000);
    Run run = simulator.start();
    CHECK(run.progress().jobs_done == 0);
    for (Progress before; run.advance(stride); before = run.progress()) {
        REQUIRE(run.progress().steps == before.steps + stride);
        REQUIRE(run.progress().now >= before.now);
    }
    CHECK(run.progress().partitions_done == 4 + 2);
    CHECK(run.progress().jobs_done == run.progress().jobs);
    const RunResult result = std::move(run).finish();
    CHECK(result.fingerprint == simulator.run().fingerprint);
}

TEST_CASE("a cancelled run is stopped where it stood, and breaks no invariant") {
    const Simulator simulator(two_stages());
    Run run = simulator.start({.check_invariants = true});
    while (run.progress().partitions_done < 4) run.advance();
    run.cancel();
    CHECK_FALSE(run.advance());
    const RunResult result = std::move(run).finish();
    CHECK(result.summary.outcome == Outcome::stopped);
    CHECK_THAT(result.summary.hang_reason, contains("cancelled"));
    CHECK(result.violations.empty());
}

}  // namespace
}  // namespace stagesim::test
