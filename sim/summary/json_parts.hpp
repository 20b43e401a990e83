#pragma once

#include <nlohmann/json.hpp>

#include "io/json.hpp"
#include "stagesim/simulation.hpp"

// What the JSON of a summary and of a comparison have in common.
namespace stagesim::json_parts {

/// A whole number where it is one.
OrderedJson milliseconds(Duration duration);
OrderedJson milliseconds(const std::optional<Instant>& instant);

OrderedJson violations(const std::vector<Violation>& violations);

}  // namespace stagesim::json_parts
