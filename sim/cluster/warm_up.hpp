#pragma once

#include <map>
#include <optional>

#include "cluster/executor/running_task.hpp"
#include "cluster/per_id.hpp"

namespace stagesim {

struct Cluster;

/// When a task that has reached its executor can start: after its stage's time on the driver,
/// and after the executor has warmed up, once in all and once for the stage.
class WarmUp : public ObserverOf<WarmUp> {
public:
    explicit WarmUp(Cluster& cluster);

    /// `own` replaces the cluster's warm-up for this executor.
    void add(ExecutorId executor, std::optional<Duration> own);

    Instant ready_at(const RunningTask& task, Instant now) {
        return applies_ ? work_out(task, now) : now;
    }

    void on(const Record& record, const StageSubmitted& submitted);

private:
    struct Warmth {
        Duration cost{};
        std::optional<Instant> warm;
        std::map<NodeId, Instant> warm_for_stage;
    };

    [[nodiscard]] Duration on_this_shape(Duration warm_up) const;
    Instant work_out(const RunningTask& task, Instant now);

    Cluster& cluster_;
    bool applies_;
    PerExecutor<Warmth> executors_;
    PerId<StageId, Instant> stage_ready_;
};

}  // namespace stagesim
