#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "scenario/settings.hpp"
#include "stagesim/simulation.hpp"

namespace stagesim {

/// Checks a run against the rules in this folder. They see only events, so they cannot inherit a
/// mistake from the driver.
class Invariants final : public Observer {
public:
    /// Both must outlive it.
    Invariants(const Scenario& scenario, const Settings& settings);
    ~Invariants() override;

    [[nodiscard]] EventTypes interests() const override;
    void observe(const Record& record) override;

    /// The first violation of each rule; later ones mostly follow from it.
    [[nodiscard]] const std::vector<Violation>& violations() const;

    static std::vector<std::string_view> rule_names();

private:
    class Rules;
    std::unique_ptr<Rules> rules_;
};

}  // namespace stagesim
