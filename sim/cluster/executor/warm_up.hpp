#pragma once

#include <optional>

#include "cluster/executor/executor.hpp"
#include "cluster/model.hpp"

namespace stagesim {

/// When a task that has reached its executor can start: after the executor has warmed up, once in
/// all and once for the stage.
class WarmUp {
public:
    explicit WarmUp(const Model& model);

    /// `own` replaces the cluster's warm-up for this executor.
    [[nodiscard]] Warmth cold(std::optional<Duration> own) const;

    Instant ready_at(Warmth& executor, NodeId stage, Instant earliest) const {
        return applies_ ? work_out(executor, stage, earliest) : earliest;
    }

private:
    [[nodiscard]] Duration on_this_shape(Duration warm_up) const;
    [[gnu::noinline]] Instant work_out(Warmth& executor, NodeId stage, Instant earliest) const;

    const Model& model_;
    bool applies_;
};

}  // namespace stagesim
