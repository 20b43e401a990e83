#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "stagesim/simulation.hpp"

namespace stagesim {

/// Stands for a Simulator, and takes little memory until it is used as one. Copies share their
/// state, and any number of threads may use them at once.
class DeferredSimulator {
public:
    /// One that is already made.
    DeferredSimulator(Simulator simulator);
    /// Calls `resolve` once now, so what that throws is thrown here. It must give the same valid
    /// scenario each time.
    explicit DeferredSimulator(std::function<Scenario()> resolve);

    /// The scenario without its stages, jobs, faults and recorded executors. It is always at hand.
    [[nodiscard]] const Scenario& outline() const;
    /// A hash of all in the scenario that decides its runs.
    [[nodiscard]] std::uint64_t digest() const;

    // These two keep nothing: the memory is freed with what they return.
    [[nodiscard]] Scenario make_scenario() const;
    [[nodiscard]] Simulator make_simulator() const;

    // These make the simulator on first use, and keep it.
    operator const Simulator&() const;
    [[nodiscard]] const Scenario& scenario() const;
    [[nodiscard]] RunResult run(const RunOptions& options = {}) const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace stagesim
