#pragma once

#include <vector>

#include "io/json.hpp"
#include "stagesim/view.hpp"

// The parts that `explain --json` and the report's page share.
namespace stagesim::view {

OrderedJson steps_json(const std::vector<Step>& steps);
OrderedJson remarks_json(const std::vector<Remark>& remarks);

}  // namespace stagesim::view
