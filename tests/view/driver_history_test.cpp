#include <algorithm>

#include "support/catch.hpp"
#include "view/played.hpp"
#include "view/report/aggregation.hpp"

namespace stagesim::view {
namespace {

template <class Facts>
std::int32_t count_open(const Facts& facts, Fact::Kind kind) {
    return static_cast<std::int32_t>(std::ranges::count_if(
        facts, [&](const Fact& fact) { return fact.kind == kind && fact.to.t == never; }));
}

/// Some events state a count that the driver itself made. The rebuilt state must bear it out.
class Auditor : public ObserverOf<Auditor> {
public:
    explicit Auditor(const DriverHistory& state) : state_(state) {}

    template <class Type>
    requires requires(Type event) {
        event.available;
        event.stage;
    }
    void on(const Record&, const Type& event) {
        REQUIRE(state_.find_shuffle(event.shuffle)->available == event.available);
    }
    void on(const Record&, const TrackerRequestQueued& event) {
        REQUIRE(count_open(state_.facts(), Fact::Kind::queued) == event.queue_length);
    }
    void on(const Record&, const TrackerRequestTaken& event) {
        REQUIRE(count_open(state_.facts(), Fact::Kind::queued) == event.queue_length);
    }
    void on(const Record&, const StageSubmitted& event) {
        REQUIRE(state_.stages(Fact::Kind::running).contains(event.stage_id));
        REQUIRE_FALSE(state_.stages(Fact::Kind::waiting).contains(event.stage_id));
    }

private:
    const DriverHistory& state_;
};

TEST_CASE("the rebuilt state has the counts that the driver reported") {
    for (const Scenario& scenario : test::varied_scenarios()) {
        INFO(scenario.name << ", seed " << scenario.seed);
        DriverHistory state(scenario);
        Auditor auditor(state);
        const Outcome outcome =
            Playback::of_scenario(scenario).play({&state, &auditor}).summary.outcome;
        if (outcome != Outcome::succeeded) continue;
        CHECK(state.stages(Fact::Kind::waiting).empty());
        CHECK(state.stages(Fact::Kind::running).empty());
        CHECK(state.stages(Fact::Kind::failed).empty());
    }
}

TEST_CASE("aggregation ends with the same outputs registered") {
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        const test::Played run(test::troubled_scenario(seed));
        std::int32_t registered = 0;
        for (const CountedFact& fact : aggregate_facts(run.state.facts(), run.timeline.end)) {
            if (fact.kind == Fact::Kind::map_status && fact.to.t == never) registered += fact.count;
        }
        CHECK(registered == count_open(run.state.facts(), Fact::Kind::map_status));
    }
}

}  // namespace
}  // namespace stagesim::view
