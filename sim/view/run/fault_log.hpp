#pragma once

#include <vector>

#include "stagesim/events.hpp"

namespace stagesim::view {

/// The first firings of a run's faults.
class FaultLog : public Observer {
public:
    struct Firing {
        Instant t;
        FaultInjected fault;
    };

    explicit FaultLog(std::size_t limit) : limit_(limit) {}

    [[nodiscard]] EventTypes interests() const override { return event_types<FaultInjected>(); }
    void observe(const Record& record) override {
        if (firings_.size() == limit_) return;
        firings_.push_back({record.t, std::get<FaultInjected>(record.event)});
    }

    [[nodiscard]] const std::vector<Firing>& firings() const { return firings_; }

private:
    std::size_t limit_;
    std::vector<Firing> firings_;
};

}  // namespace stagesim::view
