#pragma once

#include <algorithm>
#include <filesystem>
#include <random>
#include <vector>

#include <fmt/core.h>

#include "stagesim/document.hpp"
#include "stagesim/playback.hpp"
#include "view/run/driver_history.hpp"
#include "view/run/timeline_builder.hpp"

namespace stagesim::test {

/// A scenario, run once.
struct Played {
    explicit Played(Scenario given)
        : scenario(std::move(given)),
          builder(scenario),
          state(scenario),
          summary(Playback::of_scenario(scenario).play({&builder, &state}).summary) {}

    Scenario scenario;
    view::TimelineBuilder builder;
    view::DriverHistory state;
    Summary summary;
    const view::Timeline& timeline = builder.timeline();
};

/// A small graph under crashes, stragglers and failing tasks.
inline Scenario troubled_scenario(std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto between = [&](std::uint32_t low, std::uint32_t high) {
        return low + random() % (high - low + 1);
    };
    std::string stages = R"({"name": "s0", "partitions": 5})";
    for (std::uint32_t stage = 1, count = 2 + seed % 5; stage < count; ++stage) {
        const auto partitions = between(1, 9);
        stages += fmt::format(R"(, {{"name": "s{}", "partitions": {}, "parents": ["s{}"],
                                    "duration": {{"uniform": ["50ms", "400ms"]}}}})",
                              stage, partitions, between(0, stage - 1));
    }
    return parse_scenario(fmt::format(
        R"({{"seed": {}, "cluster": {{"executors": 3, "cores": 2, "replace_after": "300ms"}},
            "conf": {{"spark.speculation": {}, "spark.speculation.quantile": 0.5}}, "stages": [{}],
            "faults": [{{"kind": "kill_executor", "at": "{}ms"}},
                       {{"kind": "slow_task", "probability": 0.1, "factor": 10}},
                       {{"kind": "fail_task", "probability": 0.1}}]}})",
        seed, seed % 2 == 0, stages, between(1, 900)));
}

/// Every example, and some random scenarios.
inline std::vector<Scenario> varied_scenarios() {
    std::vector<Scenario> scenarios;
    for (const auto& entry : std::filesystem::directory_iterator("scenarios")) {
        if (entry.path().extension() == ".json") scenarios.push_back(read_scenario(entry.path()));
    }
    for (std::uint32_t seed = 0; seed < 60; ++seed) scenarios.push_back(troubled_scenario(seed));
    return scenarios;
}

}  // namespace stagesim::test
