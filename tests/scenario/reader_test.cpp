#include <fmt/core.h>

#include "scenario/support.hpp"
#include "scenario/units.hpp"
#include "stagesim/files.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;

Fault fault_from(const std::string& json) {
    return parse_scenario(two_stages(R"("faults": [)" + json + "]")).faults.at(0);
}

TEST_CASE("times and sizes take fractions and units") {
    CHECK(parse_duration("200us") == 200us);
    CHECK(parse_duration("1.5s") == 1500ms);
    CHECK(parse_duration(" .25 MS ") == 250us);
    CHECK(parse_duration("0.5m") == 30s);
    CHECK(parse_duration("2min") == 120s);
    CHECK(parse_duration("1.000001d") == 24h + 86'400us);
    CHECK(parse_duration("0.30000000000000004000000000000s") == 300ms);
    CHECK(parse_duration("3650d") == max_duration);
    CHECK(parse_size("1.5k") == 1536);
    CHECK(parse_size("64MB") == 64 << 20);
    CHECK(parse_size("1000") == 1000);
    for (const char* bad : {"", "s", "5", "-1s", "1m30s", "1,5s", "1.2.3s", "1e3s", "3651d",
                            "99999999999999999999999999999999999999999d"}) {
        CHECK_THROWS_AS(parse_duration(bad), Error);
    }
    for (const char* bad : {"m", "-1", "1bb", "1x", "4096p", "99999999999999999999999999999999p"}) {
        CHECK_THROWS_AS(parse_size(bad), Error);
    }
}

TEST_CASE("only stages are required") {
    const Scenario scenario = parse_scenario(R"({"stages": [{"name": "only"}]})");
    CHECK(scenario == Scenario{.stages = {{.name = "only"}}});
}

TEST_CASE("stages are read in any order, with every distribution") {
    const Scenario scenario = parse_scenario(R"({
      "$schema": "scenario.schema.json", "format": 1, "seed": 18446744073709551615,
      "cluster": {"executors": 4, "executors_per_host": 2, "replace_after": "never"},
      "network": {"latency": {"exponential": "2ms"}, "bandwidth": "10m"},
      "conf": {"spark.task.maxFailures": 8, "spark.speculation": true, "spark.speculation.quantile": 0.5},
      "stages": [
        {"name": "e", "parents": ["a", "d"], "duration": {"uniform": ["1ms", "2ms"]}},
        {"name": "a", "partitions": 2, "duration": ["1s", "2s"], "output_bytes": ["1k", 7],
         "preferred": ["host5", [3, "2@host0"]]},
        {"name": "b", "duration": {"normal": {"mean": "1s", "stddev": "5ms"}}, "preferred": "1"},
        {"name": "c", "duration": {"lognormal": {"median": "1s", "sigma": 0.5}}},
        {"name": "d", "duration": {"exponential": {"mean": "3s"}}, "parents": "c"}]})");
    CHECK(scenario.seed == UINT64_MAX);
    CHECK_FALSE(scenario.cluster.replace_after);
    CHECK(scenario.network == NetworkSpec{.latency = Exponential{2ms}, .bandwidth = 10 << 20});
    CHECK(scenario.conf == Conf{{"spark.task.maxFailures", "8"},
                                {"spark.speculation", "true"},
                                {"spark.speculation.quantile", "0.5"}});
    const std::vector<StageSpec> expected{
        {.name = "e", .duration = Uniform{1ms, 2ms}, .parents = {NodeId{1}, NodeId{4}}},
        {.name = "a",
         .partitions = 2,
         .duration = PerPartition{1s, 2s},
         .output_bytes = {1024, 7},
         .preferred = {{{HostId{5}}}, {{HostId{1}, ExecutorId{3}}, {HostId{0}, ExecutorId{2}}}}},
        {.name = "b", .duration = Normal{1s, 5ms}, .preferred = {{{HostId{0}, ExecutorId{1}}}}},
        {.name = "c", .duration = LogNormal{1s, 0.5}},
        {.name = "d", .duration = Exponential{3s}, .parents = {NodeId{3}}}};
    CHECK(scenario.stages == expected);
    CHECK(jobs_of(scenario) ==
          std::vector<JobSpec>{{.stage = NodeId{0}}, {.stage = NodeId{2}, .after = {0}}});
}

TEST_CASE("jobs refer to each other by name or position") {
    const Scenario scenario = parse_scenario(two_stages(R"("jobs": [
        {"stage": "reduce", "after": ["prepare", 2], "delay": "1s", "partitions": [1]},
        {"name": "prepare", "stage": "map", "map_stage": true, "at": "2s"},
        {"stage": "reduce", "with": "prepare", "pool": "batch"}])"));
    const std::vector<JobSpec> expected{
        {.stage = NodeId{1}, .partitions = {1}, .after = {1, 2}, .delay = 1s},
        {.name = "prepare", .stage = NodeId{0}, .map_stage = true, .at = 2s},
        {.stage = NodeId{1}, .pool = "batch", .with = 1}};
    CHECK(jobs_of(scenario) == expected);
}

TEST_CASE("a fault's victim is a name or a role") {
    CHECK(fault_from(R"({"kind": "kill_executor", "executor": 1})").executor == ExecutorId{1});
    CHECK(fault_from(R"({"kind": "kill_host"})").whole_host);
    CHECK(fault_from(R"({"kind": "cancel_job", "at": "1s"})").job == 0);
    CHECK(
        fault_from(
            R"({"kind": "decommission", "host": {"holding": {"stage": "map", "partition": 3}}})") ==
        Fault{.kind = FaultKind::decommission,
              .role = Role{Role::Kind::holding, NodeId{0}, 3},
              .whole_host = true});
    CHECK(fault_from(R"({"kind": "partition_network", "among": ["1", "host0"], "from": "driver",
                         "every": "1min", "per": "host", "for": "5s"})") ==
          Fault{.kind = FaultKind::partition_network,
                .every = 60s,
                .per_host = true,
                .lasts = 5s,
                .among = {ExecutorId{1}, HostId{0}},
                .from = {ExecutorId::driver}});
}

TEST_CASE("nth stands beside when, or inside it") {
    const Fault expected{.kind = FaultKind::kill_executor,
                         .when = EventPattern{"task_ended", {{"stage", "map"}}},
                         .nth = 3};
    CHECK(
        fault_from(
            R"({"kind": "kill_executor", "when": {"event": "task_ended", "stage": "map"}, "nth": 3})") ==
        expected);
    CHECK(
        fault_from(
            R"({"kind": "kill_executor", "when": {"event": "task_ended", "stage": "map", "nth": 3}})") ==
        expected);
}

TEST_CASE("an expectation is a number or a range") {
    const Scenario scenario = parse_scenario(two_stages(R"("expect": {
        "outcome": "failed", "reason": "task_failures", "duration": {"max": "2s"},
        "tasks": {"failed": 4, "launched": {"min": 5}},
        "counts": [{"event": "stage_submitted", "partitions": [0, 1], "count": {"min": 1, "max": 2}}],
        "never": ["executor_removed"]})"));
    const EventPattern submitted{"stage_submitted",
                                 {{"partitions", std::vector<std::int64_t>{0, 1}}}};
    CHECK(scenario.expect == Expectation{.outcome = Outcome::failed,
                                         .reason = Reason::task_failures,
                                         .duration = {.max = 2s},
                                         .tasks_launched = {.min = 5},
                                         .tasks_failed = {4, 4},
                                         .counts = {{submitted, {1, 2}}},
                                         .never = {{"executor_removed"}}});
}

TEST_CASE("a BOM, CRLF, comments and any script are ordinary") {
    const Scenario scenario = parse_scenario(
        "\ufeff// Étape\r\n{\"stages\": /* one */ [\r\n\t{\"name\": \"読み込み // x\"}]}\r\n// "
        "end");
    CHECK(scenario.stages.at(0).name == "読み込み // x");
}

TEST_CASE("the value of a setting that is not modelled is neither kept nor written") {
    Scenario scenario = parse_scenario(two_stages(
        R"("conf": {"spark.app.name": "abc", "spark.task.cpus": "${spark.cpus}", "spark.cpus": 2})"));
    CHECK(scenario.conf.at("spark.app.name") == redacted);
    CHECK(scenario.conf.at("spark.task.cpus") == "2");
    scenario.conf["spark.executorEnv.KEY"] = "abc";
    CHECK(to_json(scenario).find("abc") == std::string::npos);
}

TEST_CASE("the manual's example is a scenario") {
    const std::string manual = read_file("docs/scenario.md");
    const std::size_t start = manual.find("\n{");
    CHECK(parse_scenario(manual.substr(start, manual.find("```", start) - start)).stages.size() ==
          3);
}

TEST_CASE("a chain of 100,000 stages is read, and refused once it is closed") {
    constexpr int length = 100'000;
    std::string stages = R"({"stages": [)";
    for (int i = 1; i < length; ++i) {
        stages += fmt::format(R"({{"name":"s{}","parents":"s{}"}},)", i, i + 1);
    }
    Scenario chain = parse_scenario(stages + R"({"name": "s100000"}]})");
    CHECK(chain.stages.size() == length);
    chain.stages.back().parents = {NodeId{0}};
    const std::string message = error_of([&] { validate(chain); });
    CHECK_THAT(message, contains(R"(a cycle: "s1" reads "s2", which reads "s3")"));
    CHECK(message.size() < 300);
}

}  // namespace
}  // namespace stagesim::test
