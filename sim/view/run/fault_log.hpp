#pragma once

#include <vector>

#include "stagesim/events.hpp"

namespace stagesim::view {

/// The first firings of a run's faults. Those that strike one task cannot crowd out the others.
class FaultLog : public Observer {
public:
    struct Firing {
        Instant t;
        FaultInjected fault;
    };

    explicit FaultLog(std::size_t limit) : limit_(limit) {}

    [[nodiscard]] EventTypes interests() const override { return event_types<FaultInjected>(); }
    void observe(const Record& record) override {
        const auto& fault = std::get<FaultInjected>(record.event);
        const std::size_t room = fault.task == TaskId::none ? limit_ : limit_ / 2;
        if (firings_.size() < room) firings_.push_back({record.t, fault});
    }

    [[nodiscard]] const std::vector<Firing>& firings() const { return firings_; }

private:
    std::size_t limit_;
    std::vector<Firing> firings_;
};

}  // namespace stagesim::view
