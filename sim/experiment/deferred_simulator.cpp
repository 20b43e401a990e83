#include "stagesim/experiment/deferred_simulator.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include "stagesim/document.hpp"
#include "stagesim/random.hpp"

namespace stagesim {
namespace {

Scenario outline_of(Scenario scenario) {
    // clear() would keep their memory.
    scenario.stages = std::vector<StageSpec>();
    scenario.jobs = std::vector<JobSpec>();
    scenario.faults = std::vector<Fault>();
    scenario.cluster.recorded = decltype(scenario.cluster.recorded)();
    return scenario;
}

std::uint64_t digest_of(Scenario scenario) {
    scenario.name.clear();
    scenario.description.clear();
    scenario.expect.reset();
    return Random::key(to_json(scenario, JsonStyle::resolved));
}

}  // namespace

struct DeferredSimulator::State {
    std::function<Scenario()> resolve;  // Empty if the simulator was given.
    Scenario outline;
    std::uint64_t digest = 0;
    std::mutex mutex;
    std::optional<Simulator> kept;
};

DeferredSimulator::DeferredSimulator(Simulator simulator) : state_(std::make_shared<State>()) {
    state_->outline = outline_of(simulator.scenario());
    state_->digest = digest_of(simulator.scenario());
    state_->kept = std::move(simulator);
}

DeferredSimulator::DeferredSimulator(std::function<Scenario()> resolve)
    : state_(std::make_shared<State>()) {
    Scenario scenario = resolve();
    state_->outline = outline_of(scenario);
    state_->digest = digest_of(std::move(scenario));
    state_->resolve = std::move(resolve);
}

const Scenario& DeferredSimulator::outline() const {
    return state_->outline;
}

std::uint64_t DeferredSimulator::digest() const {
    return state_->digest;
}

Scenario DeferredSimulator::make_scenario() const {
    if (state_->resolve) return state_->resolve();
    return scenario();
}

Simulator DeferredSimulator::make_simulator() const {
    if (state_->resolve) return Simulator(state_->resolve());
    const Simulator& given = *this;
    return given;
}

DeferredSimulator::operator const Simulator&() const {
    const std::lock_guard lock(state_->mutex);
    if (!state_->kept) state_->kept.emplace(state_->resolve());
    return *state_->kept;
}

const Scenario& DeferredSimulator::scenario() const {
    return static_cast<const Simulator&>(*this).scenario();
}

RunResult DeferredSimulator::run(const RunOptions& options) const {
    return static_cast<const Simulator&>(*this).run(options);
}

}  // namespace stagesim
