#pragma once

#include "scenario/json_text.hpp"
#include "stagesim/scenario.hpp"

namespace stagesim {

/// Turns JSON into values and names into ids, or throws KeyError. The result is not yet validated.
Scenario scenario_from(const Json& json);

}  // namespace stagesim
