#pragma once

#include <string>

#include "stagesim/document.hpp"
#include "stagesim/simulation.hpp"
#include "stagesim/trace.hpp"

namespace stagesim::test {

/// Four map tasks of 100ms side by side, then two of 50ms. `more` adds keys.
inline Scenario two_stages(const std::string& more = "") {
    return parse_scenario(R"({"cluster": {"executors": 2, "cores": 2, "offer_order": "by_id"},
        "stages": [{"name": "map", "partitions": 4, "duration": "100ms"},
                   {"name": "reduce", "partitions": 2, "duration": "50ms", "parents": ["map"]}])" +
                          (more.empty() ? "" : "," + more) + "}");
}

inline RunResult record(const Scenario& scenario, const std::filesystem::path& path) {
    TraceWriter writer(path, scenario);
    RunResult result = Simulator(scenario).run({.observers = {&writer}});
    writer.commit();
    return result;
}

}  // namespace stagesim::test
