#pragma once

#include <vector>

#include "cluster/faults/fault_plan.hpp"
#include "cluster/faults/victims.hpp"
#include "cluster/rpc/network.hpp"

namespace stagesim {

struct Cluster;

/// What a fault does to its victim, and the end of that when it has a `for` or a `notice`.
class FaultEffects {
public:
    explicit FaultEffects(Cluster& cluster) : cluster_(cluster) {}

    void strike(FaultIndex fault, const Party& victim);
    void lose(FaultIndex fault, const Victims::Output& output);
    void cancel(FaultIndex fault, JobId job);

private:
    struct Effect {
        FaultIndex fault;
        Party victim;
        std::vector<ExecutorId> executors;
    };

    [[nodiscard]] const Fault& spec_of(FaultIndex fault) const;
    [[nodiscard]] Address address_of(const Party& party) const;
    void inject(FaultIndex fault, FaultInjected event);
    void end(std::int32_t id);

    Cluster& cluster_;
    std::vector<Effect> effects_;
};

}  // namespace stagesim
