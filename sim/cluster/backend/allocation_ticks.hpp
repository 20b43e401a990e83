#pragma once

#include <optional>

#include "cluster/context.hpp"
#include "driver/driver.hpp"

namespace stagesim {

/// Spark's dynamic allocation looks every 100 ms. Only the looks that can change something are set.
class AllocationTicks {
public:
    /// Starts dynamic allocation, if the cluster has it.
    AllocationTicks(RunContext& run, Driver& driver);

    void after_step() {
        if (enabled_) set_tick();
    }

private:
    void set_tick();
    void tick();

    RunContext& run_;
    Driver& driver_;
    bool enabled_;
    Alarm tick_;
    std::optional<Instant> due_;
};

}  // namespace stagesim
