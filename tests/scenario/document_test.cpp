#include "scenario/support.hpp"
#include "support/scratch.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;

ScenarioDocument example() {
    return {R"({"cluster": {"executors": 3, "cores": 4},
                "stages": [{"name": "v1", "partitions": 2, "duration": ["1s", "2s"]},
                           {"name": "v1.2", "parents": ["v1"]}, {"name": "7"}],
                "faults": [{"name": "spot", "kind": "kill_executor", "every": "1h"},
                           {"kind": "fail_task", "stage": "v1"}]})",
            "s.json"};
}

Scenario after_set(std::string_view key, std::string_view value) {
    ScenarioDocument document = example();
    document.set(key, value);
    return document.resolve();
}

std::string refusal_of_set(std::string_view key, std::string_view value) {
    return error_of([&] { after_set(key, value); });
}

TEST_CASE("set reaches list items by name or position, and creates objects") {
    CHECK(after_set("faults.spot.every", "30s").faults[0].every == 30s);
    CHECK(after_set("faults.1.times", "2").faults[1].times == 2);
    CHECK(after_set("stages.v1.2.partitions", "8").stages[1].partitions == 8);
    CHECK(after_set("stages.7.partitions", "8").stages[2].partitions == 8);
    CHECK(after_set("stages.v1.duration.1", "5s").stages[0].duration ==
          Distribution{PerPartition{1s, 5s}});
    CHECK(after_set("stages.v1.duration.exponential", "5s").stages[0].duration ==
          Distribution{Exponential{5s}});
    CHECK(after_set("network.latency.uniform", R"(["1ms", "2ms"])").network.latency ==
          Distribution{Uniform{1ms, 2ms}});
    CHECK(after_set("expect.tasks.failed.max", "0").expect->tasks_failed.max == 0);
}

TEST_CASE("set reads a value as its key wants it") {
    CHECK(after_set("name", "123").name == "123");
    CHECK(after_set("name", "[draft] run").name == "[draft] run");
    CHECK(after_set("name", R"("quoted")").name == "quoted");
    CHECK(after_set("name", "").name.empty());
    CHECK(after_set("seed", "123").seed == 123);
    CHECK(after_set("faults.1.stage", "7").faults[1].stage == NodeId{2});
    CHECK(after_set("stages.v1.2.parents", "7").stages[1].parents == std::vector{NodeId{2}});
    CHECK(after_set("stages.v1.indeterminate", "true").stages[0].indeterminate);
    CHECK(after_set("spark.speculation.quantile", "0.50").conf.at("spark.speculation.quantile") ==
          "0.50");
    CHECK(after_set("conf.spark.task.cpus", "2").conf.at("spark.task.cpus") == "2");
    CHECK(after_set("faults.spot", "null").faults.size() == 1);
    CHECK_FALSE(after_set("cluster.cores", "null").cluster.cores);
}

TEST_CASE("an error names the option that caused it") {
    CHECK(refusal_of_set("cluster.cores", "many") ==
          R"(--set cluster.cores=many: cluster.cores: must be a whole number, not "many")");
    CHECK(refusal_of_set("clutser.cores", "1") ==
          R"(--set clutser.cores=1: clutser: unknown key; did you mean "cluster"?)");
    CHECK_THAT(refusal_of_set("spark.task.cpus", "x"), contains("--conf spark.task.cpus=x: "));
    CHECK_THAT(refusal_of_set("faults.sopt.every", "1s"), contains(R"(did you mean "spot"?)"));
    CHECK_THAT(refusal_of_set("jobs.0.pool", "p"),
               contains("--set jobs.0.pool=p: jobs: has 0 items"));
    CHECK_THAT(refusal_of_set("cluster..cores", "1"), contains("a key is missing"));
    CHECK_THAT(refusal_of_set("cluster", "{cores: 1}"), contains("syntax error"));
    CHECK_THAT(refusal_of_set("cluster.replace_after", "30"), contains(R"(write "30ms" or "30s")"));

    ScenarioDocument document = example();
    document.set("spark.executor.instances", "0", "--num-executors 0");
    CHECK_THAT(error_of([&] { return document.resolve(); }), contains("--num-executors 0: "));
}

TEST_CASE("an error in the file names the options that may have caused it") {
    const std::string message = refusal_of_set("stages.v1.partitions", "3");
    CHECK_THAT(message, contains("s.json:2:60: stages.v1.duration: lists 2 values"));
    CHECK_THAT(message, contains("(with --set stages.v1.partitions=3)"));
}

TEST_CASE("an option does not cover up a mistake in the file") {
    ScenarioDocument document(two_stages(R"("cluster": 4, "faults": {})"), "s.json");
    document.set("cluster.cores", "2");
    document.add_fault(R"({"kind": "kill_host"})");
    const std::string message = error_of([&] { return document.resolve(); });
    CHECK_THAT(message, contains("s.json:1:"));
    CHECK_THAT(message, contains("cluster: must be an object, not 4"));
}

TEST_CASE("the last word on the cluster's size wins, in either spelling") {
    ScenarioDocument document = example();
    document.set("spark.executor.instances", "8");
    CHECK(document.resolve().cluster == ClusterSpec{.cores = 4});
    document.set("cluster.executors", "5");
    CHECK(document.resolve().cluster.executors == 5);
    CHECK(document.resolve().conf.empty());
}

TEST_CASE("a setting that is set no longer counts as recorded") {
    ScenarioDocument document(
        two_stages(
            R"("cluster": {"recorded_with": {"spark.executor.cores": 2, "spark.executor.instances": 3}})"),
        "s.json");
    document.set("spark.executor.cores", "2");
    CHECK(document.resolve().cluster.recorded_with == Conf{{"spark.executor.instances", "3"}});
}

TEST_CASE("a recorded setting does not contradict the cluster's key") {
    CHECK(refusal(two_stages(R"("conf": {"spark.executor.cores": 2},
        "cluster": {"cores": 8, "recorded_with": {"spark.executor.cores": 2}})")) == "(accepted)");
}

TEST_CASE("a copy changes alone") {
    const ScenarioDocument original = example();
    ScenarioDocument copy = original;
    copy.add_fault(R"({"kind": "kill_host", "at": "1s"})");
    CHECK(copy.resolve().faults.size() == 3);
    CHECK(original.resolve().faults.size() == 2);
    CHECK(ScenarioDocument(copy.resolve()).resolve() == copy.resolve());
    copy.add_fault(R"({"kind": "kill_host", "at": 1})");
    CHECK_THAT(error_of([&] { return copy.resolve(); }),
               contains(R"(--fault {"kind": "kill_host", "at": 1}: faults.3.at: )"));
}

TEST_CASE("a merge patch changes, removes and is blamed for its own keys") {
    const Scratch scratch;
    ScenarioDocument document = example();
    document.apply_merge_patch(
        scratch.write("a.json", R"({"conf": {"spark.executor.cores": 8}, "faults": null})"));
    const Scenario scenario = document.resolve();
    CHECK(scenario.cluster == ClusterSpec{.executors = 3});
    CHECK(scenario.faults.empty());

    document.apply_merge_patch(scratch.write("b.json", "{\n\"faults\": [{}]}"));
    document.apply_merge_patch(scratch.write("c.json", R"({"cluster": {"executors": 1}})"));
    CHECK_THAT(error_of([&] { return document.resolve(); }), contains("b.json:2:12: faults.0: "));
    CHECK_THAT(error_of([&] { document.apply_merge_patch(scratch.write("d.json", "[]")); }),
               contains("d.json: a merge patch must be"));
}

TEST_CASE("a properties file sets Spark's keys and reports the others") {
    const Scratch scratch;
    ScenarioDocument document = example();
    const auto dropped = document.apply_properties(scratch.write(
        "spark-defaults.conf", "spark.executor.cores 1\nlog.level WARN\nspark.executor.cores=8\n"));
    CHECK(dropped == std::vector<std::string>{"log.level"});
    CHECK(document.resolve().conf == Conf{{"spark.executor.cores", "8"}});
    CHECK_FALSE(document.resolve().cluster.cores);

    document.apply_properties(scratch.write("bad.conf", "# note\nspark.speculation on\n"));
    CHECK_THAT(error_of([&] { return document.resolve(); }), contains("bad.conf:2: "));
}

}  // namespace
}  // namespace stagesim::test
