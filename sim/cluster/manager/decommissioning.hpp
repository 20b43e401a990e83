#pragma once

#include <map>

#include "stagesim/fault.hpp"

namespace stagesim {

struct Cluster;

/// An executor's way out after a notice: it finishes its tasks, has its outputs migrated, and
/// exits.
class Decommissioning {
public:
    explicit Decommissioning(Cluster& cluster) : cluster_(cluster) {}

    /// The signal from the cloud. Ignored unless spark.decommission.enabled is set.
    void give_notice(ExecutorId executor);
    void begin(ExecutorId executor);

    [[nodiscard]] bool has_begun(ExecutorId executor) const {
        return last_busy_.contains(executor);
    }

private:
    void poll(ExecutorId executor);
    void force_kill(ExecutorId executor);

    Cluster& cluster_;
    std::map<ExecutorId, Instant> last_busy_;
};

}  // namespace stagesim
