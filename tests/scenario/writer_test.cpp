#include "scenario/fault_keys.hpp"
#include "scenario/support.hpp"
#include "scenario/units.hpp"
#include "stagesim/random.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;

/// Makes scenarios that use every form of value. Some of them are not valid.
class ScenarioMaker {
public:
    explicit ScenarioMaker(std::uint64_t seed) : random_(seed, Purpose::search) {}

    Scenario make() {
        Scenario scenario{.name = text(), .seed = random_.next()};
        scenario.cluster = {.executors = 4 + below(4),
                            .executors_per_host = 1 + below(2),
                            .replace_after = maybe(time()),
                            .price_per_host_hour = maybe(share())};
        if (flip())
            scenario.cluster.recorded = {{HostId{1}, 2, time()},
                                         {HostId{0}, 4, max_duration, max_duration}};
        scenario.network = {
            .latency = distribution(0), .bandwidth = 1 + size(), .packet_loss = share()};
        if (flip())
            scenario.conf = {{"spark." + text(), std::string(redacted)},
                             {"spark.locality.wait", "0"}};
        if (flip())
            scenario.pools = {{"pool" + text(), SchedulingMode::fair, below(3), 1 + below(3)}};
        for (int i = 0; i < stages; ++i) scenario.stages.push_back(stage(i));
        for (int i = 0, count = below(4); i < count; ++i) scenario.jobs.push_back(job(i));
        for (int i = below(3); i > 0; --i) scenario.faults.push_back(fault());
        if (flip()) scenario.expect = expectation();
        return scenario;
    }

private:
    static constexpr int stages = 4;

    int below(int bound) { return static_cast<int>(random_.below(bound)); }
    bool flip() { return below(2) == 0; }
    double share() { return static_cast<double>(1 + below(999'999)) / 1'000'003; }

    template <class Value>
    std::optional<Value> maybe(Value value) {
        return flip() ? std::optional(value) : std::nullopt;
    }

    std::string text() {
        constexpr auto pieces = std::to_array<std::string_view>(
            {"a", "\"", "\\", ", ", ": ", "[{", "}]", "\n", "é", "//", "7"});
        std::string text;
        for (int i = below(30); i > 0; --i) text += pieces[random_.below(pieces.size())];
        return text;
    }

    Duration time() {
        constexpr auto units = std::to_array<Duration>({1us, 1ms, 1s, 1min, 1h});
        const Duration unit = units[random_.below(units.size())];
        return unit * below(flip() ? 3 : 50'000);
    }

    std::int64_t size() {
        const std::int64_t count = below(3000);
        return count << below(35);
    }

    Distribution distribution(int partitions) {
        switch (below(partitions > 0 ? 6 : 5)) {
            case 0:
                return time();
            case 1:
                return Uniform{time(), max_duration};
            case 2:
                return Exponential{time()};
            case 3:
                return Normal{time(), time()};
            case 4:
                return LogNormal{time(), share()};
            default:
                break;
        }
        PerPartition times(partitions);
        for (Duration& each : times) each = time();
        return times;
    }

    StageSpec stage(int position) {
        StageSpec stage{.name = std::to_string(position) + "." + text(),
                        .partitions = 1 + below(40)};
        stage.duration = distribution(stage.partitions);
        stage.indeterminate = flip();
        for (int parent = position + 1; parent < stages; ++parent) {
            if (flip()) stage.parents.push_back(NodeId{parent});
        }
        const auto entries = [&] { return flip() ? below(2) : stage.partitions; };
        stage.output_bytes.resize(entries());
        for (std::int64_t& bytes : stage.output_bytes) bytes = size();
        if (stage.parents.empty()) stage.preferred.resize(entries());
        for (std::vector<Place>& places : stage.preferred) {
            for (int i = below(3); i > 0; --i)
                places.push_back({HostId{below(3)}, ExecutorId{below(4) - 1}});
        }
        return stage;
    }

    JobSpec job(int position) {
        JobSpec job{
            .stage = NodeId{below(stages)}, .map_stage = flip(), .at = time(), .delay = time()};
        if (flip()) job.name = std::to_string(9 - position);
        if (!job.map_stage && flip()) job.partitions = {0};
        for (int earlier = 0; earlier < position; ++earlier) {
            if (flip()) job.after.push_back(earlier);
            if (flip()) job.with = earlier;
        }
        return job;
    }

    EventPattern pattern() {
        if (flip()) return {"task_launched", {{"executor", "1"}, {"partition", std::int64_t{2}}}};
        return {"stage_submitted", {{"partitions", std::vector<std::int64_t>(below(3), 1)}}};
    }

    Fault fault() {
        Fault fault{.kind = id_at<FaultKind>(random_.below(names_of<FaultKind>.size())),
                    .when = maybe(pattern()),
                    .every = maybe(time() + 1us),
                    .times = maybe(3)};
        fault.nth = fault.when ? 1 + below(2) : 1;
        fault.per_host = fault.every && flip();
        const auto is = [&](form::KindSet kinds) { return kinds.has(fault.kind); };
        if (is(form::victim_faults)) aim(fault);
        if (is(form::task_faults)) fault.stage = maybe(NodeId{below(stages)});
        if (is({FaultKind::fail_task}))
            fault.as = flip() ? TaskOutcome::result_lost : TaskOutcome::fetch_failed;
        if (is({FaultKind::slow_task, FaultKind::slow_executor})) fault.factor = 1 / share();
        if (is({FaultKind::cancel_job})) fault.job = 0;
        if (is(form::message_faults)) fault.match = {{"state", "FINISHED"}};
        if (is(form::message_faults | form::link_faults)) {
            fault.from = {ExecutorId::driver, HostId{0}};
            fault.from.resize(below(3));
            fault.lasts = maybe(time());
        }
        return fault;
    }

    void aim(Fault& fault) {
        fault.whole_host = fault.kind == FaultKind::kill_host || flip();
        switch (below(4)) {
            case 0:
                fault.executor = ExecutorId{below(2)};
                break;
            case 1:
                fault.host = HostId{0};
                break;
            case 2:
                fault.role = Role{id_at<Role::Kind>(below(2)), NodeId{below(stages)}, maybe(0)};
                break;
            default:
                fault.among = {ExecutorId{1}};
                fault.fraction = maybe(share());
        }
    }

    Bounds<std::int64_t> bounds() {
        return {maybe<std::int64_t>(below(3)), maybe<std::int64_t>(2)};
    }

    Expectation expectation() {
        return {.outcome = maybe(Outcome::hung),
                .duration = {maybe(time()), maybe(max_duration)},
                .tasks_failed = bounds(),
                .executors_lost = bounds(),
                .counts = {{pattern(), bounds()}},
                .events = {pattern(), pattern()}};
    }

    Random random_;
};

TEST_CASE("what is written reads back as the same scenario") {
    int valid = 0;
    for (std::uint64_t seed = 0; seed < 500; ++seed) {
        const Scenario scenario = ScenarioMaker(seed).make();
        if (error_of([&] { validate(scenario); }) != "(accepted)") continue;
        ++valid;
        for (const JsonStyle style : {JsonStyle::readable, JsonStyle::resolved}) {
            const std::string json = to_json(scenario, style);
            INFO("seed " << seed << '\n' << json);
            REQUIRE(parse_scenario(json) == scenario);
        }
    }
    CHECK(valid > 300);
}

TEST_CASE("times and sizes are written short and exact") {
    CHECK(exact_duration(0s) == "0s");
    CHECK(exact_duration(999us) == "999us");
    CHECK(exact_duration(102'500us) == "102.5ms");
    CHECK(exact_duration(1500ms) == "1.5s");
    CHECK(exact_duration(61'000'001us) == "61.000001s");
    CHECK(exact_duration(90min) == "90min");
    CHECK(exact_size(64 << 20) == "64m");
    CHECK(exact_size(1536) == "1536b");
}

TEST_CASE("the readable style has a line for each stage, and wraps long lists") {
    Scenario scenario{
        .stages = {{.name = "scan", .partitions = 12, .duration = PerPartition(12, 1500ms)},
                   {.name = "sum", .parents = {NodeId{0}}}}};
    scenario.stages[0].output_bytes = {1 << 20};
    CHECK(to_json(scenario) == R"({
  "stages": [
    {"name": "scan", "partitions": 12,
     "duration": [
       "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s", "1.5s",
       "1.5s"
     ], "output_bytes": "1m"},
    {"name": "sum", "parents": ["scan"]}
  ]
}
)");
}

TEST_CASE("the resolved style is one line that states the defaults") {
    const std::string json = to_json({.stages = {{.name = "a\nb"}}}, JsonStyle::resolved);
    CHECK(json.find('\n') == std::string::npos);
    for (const char* part : {R"("seed":1)", R"("replace_after":"2s")", R"("latency":"1ms")",
                             R"("duration":"100ms")"}) {
        CHECK_THAT(json, contains(part));
    }
}

TEST_CASE("a fault is written as --fault takes it") {
    const std::string json = R"({"kind": "kill_executor", "host": {"running": {"stage": "map"}}, )"
                             R"("when": {"event": "task_ended", "partition": 1}, "after": "10ms"})";
    const Scenario scenario = parse_scenario(two_stages(R"("faults": [)" + json + "]"));
    CHECK(to_json(scenario.faults[0], scenario) == json);
    CHECK(to_json(*scenario.faults[0].when) == R"({"event": "task_ended", "partition": 1})");
}

}  // namespace
}  // namespace stagesim::test
