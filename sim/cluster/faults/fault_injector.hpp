#pragma once

#include <optional>
#include <vector>

#include "cluster/faults/fault_effects.hpp"
#include "cluster/faults/victims.hpp"

namespace stagesim {

struct Cluster;

/// Decides when each fault fires: at a time, on an event, or at random.
class FaultInjector : public Observer {
public:
    explicit FaultInjector(Cluster& cluster);

    void start();
    void on_new_host(HostId host);

    /// Fires what the step's events have triggered. A fault never cuts into a step.
    void after_step() {
        if (!due_.empty()) [[unlikely]]
            fire_due();
    }
    void fire_after_step(FaultIndex fault, ExecutorId executor);

    [[nodiscard]] EventTypes interests() const override;
    void observe(const Record& record) override;

private:
    struct State {
        std::int32_t matches = 0;
        std::int32_t firings = 0;
        bool recurring = false;
    };

    struct Due {
        FaultIndex fault;
        EventId cause;
        ExecutorId drawn_by = ExecutorId::none;
    };

    /// A Poisson process, for the whole cluster or for one host.
    struct Recurrence {
        FaultIndex fault;
        HostId host;
        Random random;
    };

    void fire_due();
    void trigger(FaultIndex fault);
    void start_recurrence(FaultIndex fault, HostId host);
    void set_recurrence(std::size_t position);
    void recur(std::size_t position);
    void fire(FaultIndex fault, Random& random, std::optional<Party> within);

    Cluster& cluster_;
    Victims victims_;
    FaultEffects effects_;
    std::vector<State> states_;
    std::vector<FaultIndex> listening_;
    std::vector<Due> due_;
    std::vector<HostId> hosts_;
    std::vector<Recurrence> recurrences_;
};

}  // namespace stagesim
