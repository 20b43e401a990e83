#pragma once

#include <algorithm>

#include "support/catch.hpp"
#include "support/story.hpp"
#include "trace/invariants/invariants.hpp"

namespace stagesim::test {

/// A story in which only the last event may break a rule.
struct CheckedStory : Story {
    Settings settings;

    [[nodiscard]] std::vector<Violation> violations() const {
        Invariants invariants(scenario, settings);
        show(invariants);
        return invariants.violations();
    }

    void is_sound() const {
        for (const Violation& violation : violations())
            FAIL(violation.rule << ": " << violation.detail);
        SUCCEED();
    }

    void breaks(const std::string& rule, const std::string& saying) const {
        const std::vector<Violation> found = violations();
        for (const Violation& violation : found) {
            INFO(violation.rule << ": " << violation.detail);
            CHECK(violation.event == records.back().id);
        }
        const auto violation = std::ranges::find(found, rule, &Violation::rule);
        REQUIRE(violation != found.end());
        CHECK_THAT(violation->detail, contains(saying));
    }
};

}  // namespace stagesim::test
