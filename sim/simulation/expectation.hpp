#pragma once

#include <string>
#include <vector>

#include "stagesim/simulation.hpp"

namespace stagesim {

/// Holds a run to its scenario's `expect` block.
class ExpectationCheck final : public Observer {
public:
    /// The scenario must have the block, and outlive this.
    explicit ExpectationCheck(const Scenario& scenario);

    [[nodiscard]] EventTypes interests() const override;
    void observe(const Record& record) override;

    /// After the run, a sentence for each part that it did not meet.
    [[nodiscard]] std::vector<std::string> unmet(const Summary& summary) const;

private:
    struct Tally {
        EventMatcher matcher;
        std::int64_t count = 0;
        std::optional<Record> first;
    };

    void check_events(std::vector<std::string>& unmet) const;

    const Scenario& scenario_;
    const Expectation& expect_;
    StageNames stages_;
    std::vector<Tally> counts_;
    std::vector<Tally> never_;
    std::vector<Tally> sequence_;
    std::size_t sequence_seen_ = 0;
};

}  // namespace stagesim
