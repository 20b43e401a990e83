#include "cluster/run.hpp"
#include "scenario/settings.hpp"
#include "simulation/expectation.hpp"
#include "stagesim/simulation.hpp"
#include "summary/summarizer.hpp"
#include "trace/invariants/invariants.hpp"

namespace stagesim {

struct Simulator::Prepared {
    Scenario scenario;
    Settings settings;
    std::shared_ptr<const Model> model;
};

Simulator::Simulator(Scenario scenario) {
    validate(scenario);
    auto prepared = std::make_shared<Prepared>();
    prepared->scenario = std::move(scenario);
    prepared->settings = read_settings(prepared->scenario.conf);
    prepared->model = prepare_model(prepared->scenario);
    prepared_ = std::move(prepared);
}

const Scenario& Simulator::scenario() const {
    return prepared_->scenario;
}

RunResult Simulator::run(const RunOptions& options) const {
    EventStream events;
    Summarizer summarizer(scenario().jobs);
    events.subscribe(summarizer);
    std::optional<Invariants> invariants;
    if (options.check_invariants) {
        events.subscribe(invariants.emplace(scenario(), prepared_->settings));
    }
    std::optional<ExpectationCheck> expectation;
    if (options.apply_expect && scenario().expect)
        events.subscribe(expectation.emplace(scenario()));
    for (Observer* observer : options.observers) events.subscribe(*observer);

    run_model(*prepared_->model, options.seed.value_or(scenario().seed), events);

    RunResult result{.summary = summarizer.take(), .fingerprint = events.fingerprint()};
    if (invariants) result.violations = invariants->violations();
    if (expectation) result.unmet_expectations = expectation->unmet(result.summary);
    return result;
}

}  // namespace stagesim
