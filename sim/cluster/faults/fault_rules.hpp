#pragma once

#include <optional>
#include <vector>

#include "cluster/executor/running_task.hpp"
#include "cluster/faults/fault_plan.hpp"

namespace stagesim {

struct Cluster;

/// The faults that lie in wait for tasks and messages.
class FaultRules {
public:
    explicit FaultRules(Cluster& cluster);

    /// `where` narrows a task rule to one executor or host.
    void arm(FaultIndex fault, std::optional<Party> where);

    /// Applies the rules to a task that starts.
    void judge(RunningTask& task);
    /// The extra delay of a message that is sent, or nothing if it is dropped. A fault that hits
    /// becomes the stream's cause. `key` tells this message from all others.
    std::optional<Duration> judge(const Message& message, std::uint64_t key);

    [[nodiscard]] bool may_hit_heartbeats(ExecutorId executor) const;

private:
    struct Armed {
        std::int64_t hits_left = 0;
        Instant until;
        std::optional<Party> where;
    };

    [[nodiscard]] bool is_armed(FaultIndex fault) const;
    [[nodiscard]] bool selects(FaultIndex fault, const Message& message) const;
    [[nodiscard]] bool selects(FaultIndex fault, const RunningTask& task) const;
    bool hits(FaultIndex fault, std::uint64_t key);
    void apply(FaultIndex fault, RunningTask& task);

    Cluster& cluster_;
    std::vector<Armed> armed_;
};

}  // namespace stagesim
