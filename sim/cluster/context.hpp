#pragma once

#include "cluster/clock.hpp"
#include "cluster/model.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

/// What every part of a run stands on: the scenario, time, draws, and the stream that it tells of
/// what it does. It leads to no other part.
struct RunContext {
    RunContext(const Model& shared, std::uint64_t run_seed, EventStream& stream)
        : model(shared), settings(shared.settings), seed(run_seed), events(stream), clock(stream) {}
    RunContext(const RunContext&) = delete;
    RunContext& operator=(const RunContext&) = delete;

    [[nodiscard]] Instant now() const { return events.now(); }

    template <class... Keys>
    [[nodiscard]] Random random(Purpose purpose, Keys... keys) const {
        return Random(seed, purpose, keys...);
    }

    const Model& model;
    const Settings& settings;
    const std::uint64_t seed;
    EventStream& events;
    Clock clock;
};

}  // namespace stagesim
