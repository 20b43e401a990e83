#pragma once

#include <cstdint>
#include <memory>

#include "events/event_stream.hpp"
#include "stagesim/scenario.hpp"

namespace stagesim {

struct Model;

/// Works out, once, all that the runs of a valid scenario share. The scenario must outlive it.
std::shared_ptr<const Model> prepare_model(const Scenario& scenario);

/// Simulates one run, from `run_started` to `run_ended`.
void run_model(const Model& model, std::uint64_t seed, EventStream& events);

}  // namespace stagesim
