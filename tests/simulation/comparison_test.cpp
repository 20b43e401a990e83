#include "stagesim/comparison.hpp"

#include <algorithm>

#include "simulation/two_stages.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

const std::string one_retry =
    R"("faults": [{"kind": "fail_task", "stage": "reduce", "partition": 1, "times": 1}])";

struct Recorded {
    Scratch scratch;
    std::filesystem::path path = scratch.folder() / "t.jsonl";

    Recorded() { record(two_stages(), path); }

    [[nodiscard]] Verification against(const Scenario& scenario, VerifyOptions options = {}) const {
        options.scenario = [&](const Scenario&) { return scenario; };
        return verify(path, options);
    }

    void edit(const std::string& from, const std::string& to) const {
        std::string text = read_file(path);
        write_file(path, text.replace(text.find(from), from.size(), to));
    }

    [[nodiscard]] TraceDiff diff_with(const Scenario& scenario,
                                      const CompareOptions& options = {}) const {
        const auto other = scratch.folder() / "other.zst";
        record(scenario, other);
        return diff(InputFile(path), InputFile(other), options);
    }
};

Scenario slower() {
    Scenario scenario = two_stages();
    scenario.stages[1].duration = Duration{60ms};
    return scenario;
}

TEST_CASE_METHOD(Recorded, "a trace verifies, whichever version wrote it") {
    edit(R"("stagesim_version":")", R"("stagesim_version":"99.)");
    const Verification verification = verify(path);
    CHECK(verification.passed());
    CHECK(verification.events == std::ranges::count(read_file(path), '\n') - 1);
}

TEST_CASE_METHOD(Recorded, "the first difference comes with its fields and what led up to it") {
    edit(R"("host":"host1","cores":2)", R"("host":"host1","cores":3)");
    const Verification verification = verify(path);
    CHECK(!verification.passed());
    const Difference& difference = verification.difference.value();
    CHECK(difference.fields == Names{"cores"});
    CHECK(difference.left->line == 4);
    CHECK(difference.left->words == "executor 1 joins on host1 with 3 cores");
    CHECK(difference.right->words == "executor 1 joins on host1 with 2 cores");
    REQUIRE(difference.before.size() == 2);
    CHECK(difference.before[1].line == 3);
}

TEST_CASE_METHOD(Recorded, "a comparison can leave out times and events") {
    CHECK(against(slower()).difference.value().fields == Names{"t"});
    CHECK(against(slower(), {.compare = {.ignore_times = true}}).passed());

    const Scenario retried = two_stages(one_retry);
    CHECK(!against(retried, {.compare = {.ignore_times = true}}).passed());
    CHECK(!against(retried, {.compare = {.events = {"stage_*"}}}).passed());
    CHECK(against(retried, {.compare = {{"stage_*", "job_ended"}, true}}).passed());
    CHECK_THROWS_WITH(verify(path, {.compare = {.events = {"job_endd"}}}),
                      contains("\"job_ended\"?"));
}

TEST_CASE_METHOD(Recorded, "either run may have more of the chosen events") {
    const VerifyOptions faults{.compare = {.events = {"fault_*"}}};
    CHECK(!against(two_stages(one_retry), faults).difference.value().left);
    record(two_stages(one_retry), path);
    CHECK(!against(two_stages(), faults).difference.value().right);
}

TEST_CASE_METHOD(Recorded, "stages are compared by name, not by position") {
    Scenario swapped = two_stages();
    std::swap(swapped.stages[0], swapped.stages[1]);
    swapped.stages[0].parents = {NodeId{1}};
    CHECK(against(swapped).passed());
    CHECK(!diff_with(swapped).difference);
}

TEST_CASE_METHOD(Recorded, "a cut trace is an error, even after a difference") {
    edit("run_ended\",\"outcome\":\"succeeded\"", "offers_requested\"");
    CHECK_THAT(against(slower()).error, contains("cut short"));
    CHECK_THROWS_WITH(diff_with(slower()), contains("cut short"));
}

TEST_CASE_METHOD(Recorded, "an update records anew, unless the expect fails") {
    const std::string before = read_file(path);
    CHECK(!verify(path, {.update = true}).updated);

    Scenario changed = slower();
    changed.expect = Expectation{.outcome = Outcome::failed};
    CHECK(!against(changed, {.update = true}).passed());
    CHECK(read_file(path) == before);

    changed.expect->outcome = Outcome::succeeded;
    CHECK(against(changed, {.update = true}).updated);
    CHECK(verify(path).passed());
    CHECK(TraceReader(InputFile(path)).scenario() == changed);
}

TEST_CASE_METHOD(Recorded, "an update leaves a trace alone whose events cannot be read") {
    const std::string before = read_file(path);
    edit("run_started", "run_began");
    CHECK_THAT(verify(path, {.update = true}).error, test::contains("unknown event"));
    CHECK(read_file(path) != before);
}

TEST_CASE_METHOD(Recorded, "a diff lists the stages that changed") {
    const TraceDiff result = diff_with(two_stages(one_retry));
    REQUIRE(result.stages.size() == 1);
    CHECK(result.stages[0].stage == "reduce");
    CHECK(result.stages[0].left.tasks_launched == 2);
    CHECK(result.stages[0].right.tasks_launched == 3);
    CHECK(result.stages[0].right.tasks_failed == 1);

    const StageChange slowed = diff_with(slower()).stages.at(0);
    CHECK(slowed.right.running - slowed.left.running == 10ms);
}

TEST_CASE_METHOD(Recorded, "a diff shows an edit that makes no sense, without totals") {
    edit(R"("task_launched","task":0)", R"("task_launched","task":9)");
    const TraceDiff result = diff_with(two_stages());
    CHECK(result.difference.value().fields == Names{"task"});
    CHECK_THAT(to_text(result), contains("task 9 is not the next one"));
}

}  // namespace
}  // namespace stagesim::test
