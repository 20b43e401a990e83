#pragma once

#include "stagesim/comparison.hpp"
#include "stagesim/narration.hpp"

namespace stagesim {

/// Gives each event of a difference its words.
inline std::optional<Difference> narrated(std::optional<Difference> difference,
                                          const Scenario& left, const Scenario& right) {
    if (!difference) return difference;
    const auto narrate = [](TracedEvent& event, const Scenario& scenario) {
        event.words = describe(event.record.event, stage_names(scenario));
    };
    for (TracedEvent& event : difference->before) narrate(event, right);
    if (difference->left) narrate(*difference->left, left);
    if (difference->right) narrate(*difference->right, right);
    return difference;
}

}  // namespace stagesim
