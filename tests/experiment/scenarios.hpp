#pragma once

#include <string>
#include <string_view>

#include "stagesim/document.hpp"

namespace stagesim::test {

/// Four maps that feed two reducers, on two executors of two cores. `more` adds keys.
inline ScenarioDocument two_stages(std::string_view more = "") {
    std::string json = R"({"stages": [
        {"name": "map", "partitions": 4, "duration": {"uniform": ["80ms", "120ms"]}},
        {"name": "reduce", "partitions": 2, "duration": "50ms", "parents": ["map"]}])";
    if (!more.empty()) json.append(",").append(more);
    return {json + "}", "two-stages.json"};
}

inline ScenarioDocument flaky_tasks() {
    return two_stages(R"("faults": [{"name": "flake", "kind": "fail_task", "probability": 0.3}])");
}

}  // namespace stagesim::test
