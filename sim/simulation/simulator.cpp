#include "cluster/run/run.hpp"
#include "simulation/expectation.hpp"
#include "stagesim/simulation.hpp"
#include "summary/summarizer.hpp"
#include "trace/invariants/invariants.hpp"

namespace stagesim {

struct Simulator::Prepared {
    explicit Prepared(Scenario valid) : scenario(std::move(valid)) {}

    Scenario scenario;
    Model model{scenario};
    FaultPlan faults{scenario};
};

struct Run::State {
    State(std::shared_ptr<const Simulator::Prepared> shared, const RunOptions& options)
        : prepared(std::move(shared)), summarizer(prepared->scenario.jobs) {
        const Scenario& scenario = prepared->scenario;
        summarizer.attach_to(events);
        if (options.check_invariants)
            events.subscribe(invariants.emplace(scenario, prepared->model.settings));
        if (options.apply_expect && scenario.expect)
            events.subscribe(expectation.emplace(scenario));
        for (Observer* observer : options.observers) events.subscribe(*observer);
        cluster.emplace(prepared->model, prepared->faults, options.seed.value_or(scenario.seed),
                        events);
    }

    std::shared_ptr<const Simulator::Prepared> prepared;
    EventStream events;
    Summarizer summarizer;
    std::optional<Invariants> invariants;
    std::optional<ExpectationCheck> expectation;
    std::optional<ClusterRun> cluster;  // Made last, as it begins to emit.
};

Run::Run(std::unique_ptr<State> state) : state_(std::move(state)) {}
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(Run&& other) noexcept = default;
Run::~Run() = default;

bool Run::advance(std::int64_t steps) {
    return state_->cluster->advance(steps);
}

void Run::cancel() {
    state_->cluster->cancel();
}

Progress Run::progress() const {
    return state_->cluster->progress();
}

RunResult Run::finish() && {
    advance(INT64_MAX);
    State& state = *state_;
    RunResult result{.summary = state.summarizer.take(), .fingerprint = state.events.fingerprint()};
    if (state.invariants) result.violations = state.invariants->violations();
    if (state.expectation) result.unmet_expectations = state.expectation->unmet(result.summary);
    return result;
}

Simulator::Simulator(Scenario scenario) {
    validate(scenario);
    prepared_ = std::make_shared<Prepared>(std::move(scenario));
}

const Scenario& Simulator::scenario() const {
    return prepared_->scenario;
}

RunResult Simulator::run(const RunOptions& options) const {
    return start(options).finish();
}

Run Simulator::start(const RunOptions& options) const {
    return Run(std::make_unique<Run::State>(prepared_, options));
}

}  // namespace stagesim
