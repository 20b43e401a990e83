#pragma once

#include <vector>

#include "stagesim/view.hpp"
#include "view/json_text.hpp"

// The parts that `explain --json` and the report's page share.
namespace stagesim::view {

Json steps_json(const std::vector<Step>& steps);
Json remarks_json(const std::vector<Remark>& remarks);

}  // namespace stagesim::view
