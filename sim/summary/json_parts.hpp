#pragma once

#include <nlohmann/json.hpp>

#include "stagesim/simulation.hpp"

// What the JSON of a summary and of a comparison have in common.
namespace stagesim::json_parts {

using Json = nlohmann::ordered_json;

/// A whole number where it is one.
Json milliseconds(Duration duration);
Json milliseconds(const std::optional<Instant>& instant);

Json violations(const std::vector<Violation>& violations);

/// Indented, with a final line end.
std::string document(const Json& json);

}  // namespace stagesim::json_parts
