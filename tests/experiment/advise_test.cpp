#include "stagesim/experiment/advise.hpp"

#include <algorithm>

#include "scenarios.hpp"
#include "support/catch.hpp"

using namespace stagesim;
using namespace stagesim::test;

namespace {

Conf recommended_conf(const ScenarioDocument& document, std::int64_t runs = 20) {
    const Advice advice = advise(document.resolve(), {.runs = runs});
    return advice.recommended() != nullptr ? advice.recommended()->conf : Conf{};
}

std::string obstacle_to(std::string_view remedy, const ScenarioDocument& document) {
    const Advice advice = advise(document.resolve(), {.runs = 1});
    const auto found = std::ranges::find(advice.untried, remedy, &UntriedRemedy::name);
    return found == advice.untried.end() ? "tried" : found->obstacle;
}

}  // namespace

TEST_CASE("tasks that fail by chance need more attempts, and nothing else") {
    ScenarioDocument document = flaky_tasks();
    document.set("spark.task.maxFailures", "2");
    CHECK(recommended_conf(document, 60) == Conf{{"spark.task.maxFailures", "10"}});
}

TEST_CASE("a job that is up against two limits gets a pair") {
    const auto document = two_stages(R"("faults": [
        {"kind": "fail_task", "stage": "map", "partition": 0, "times": 5},
        {"kind": "fail_task", "stage": "reduce", "partition": 0, "times": 5, "as": "fetch_failed"}])");
    CHECK(recommended_conf(document) ==
          Conf{{"spark.task.maxFailures", "10"}, {"spark.stage.maxConsecutiveAttempts", "10"}});
}

TEST_CASE("a straggler needs speculation") {
    const auto document = two_stages(R"("faults": [
        {"kind": "slow_task", "stage": "map", "partition": 0, "attempt": 0, "factor": 500}])");
    CHECK(recommended_conf(document).contains("spark.speculation"));
}

TEST_CASE("a frozen executor is found sooner with shorter time-outs") {
    const auto document = two_stages(R"("faults": [
        {"kind": "freeze_executor", "executor": "1", "at": "10ms"}])");
    CHECK(recommended_conf(document).contains("spark.network.timeout"));
}

TEST_CASE("nothing is recommended for a healthy job, or for a hopeless one") {
    const Advice healthy = advise(two_stages().resolve(), {.runs = 20});
    CHECK(healthy.recommended() == nullptr);
    CHECK_THAT(to_text(healthy), contains("No remedy helps"));
    CHECK(recommended_conf(two_stages(R"("faults": [{"kind": "fail_task", "stage": "map"}])"))
              .empty());
}

TEST_CASE("remedies that are on, or cannot apply, are named and not tried") {
    const auto served = two_stages(R"("conf": {"spark.shuffle.service.enabled": "TRUE"})");
    CHECK(obstacle_to("shuffle service", served).empty());
    CHECK(obstacle_to("unRegisterOutputOnHost", served) == "tried");
    CHECK_THAT(obstacle_to("unRegisterOutputOnHost", two_stages()), contains("shuffle service"));
    CHECK_THAT(obstacle_to("decommissioning with migration", served), contains("notice"));
    CHECK_THAT(obstacle_to("exclusion", two_stages(R"("conf": {"spark.task.maxFailures": 2})")),
               contains("spark.task.maxFailures"));
}

TEST_CASE("advice does not depend on the number of threads") {
    const Scenario scenario = flaky_tasks().resolve();
    CHECK(to_json(advise(scenario, {.runs = 20, .execution = {.threads = 1}})) ==
          to_json(advise(scenario, {.runs = 20, .execution = {.threads = 3}})));
}
