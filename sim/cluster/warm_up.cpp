#include "cluster/warm_up.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

bool has_warm_up(const Model& model) {
    const auto stage_has = [](const StageSpec& stage) {
        return stage.driver_time + stage.warm_up > Duration{};
    };
    const auto executor_has = [](const PlannedExecutor& executor) {
        return executor.warm_up.has_value();
    };
    return model.scenario.cluster.warm_up > Duration{} ||
           std::ranges::any_of(model.scenario.stages, stage_has) ||
           std::ranges::any_of(model.cluster.executors, executor_has);
}

}  // namespace

WarmUp::WarmUp(Cluster& cluster) : cluster_(cluster), applies_(has_warm_up(cluster.model)) {
    if (applies_) cluster.events.subscribe(*this);
}

void WarmUp::add(ExecutorId executor, std::optional<Duration> own) {
    if (!applies_) return;
    executors_.make(executor).cost =
        on_this_shape(own.value_or(cluster_.model.scenario.cluster.warm_up));
}

void WarmUp::on(const Record& record, const StageSubmitted& submitted) {
    Instant& ready = stage_ready_.make(submitted.stage_id);
    // Listing files and computing splits is not done again for a retry.
    if (submitted.attempt == 0)
        ready = record.t + cluster_.model.stage(submitted.stage).driver_time;
}

Duration WarmUp::on_this_shape(Duration warm_up) const {
    return scaled(warm_up, cluster_.model.cluster.warm_up_scale);
}

Instant WarmUp::work_out(const RunningTask& task, Instant now) {
    Warmth& executor = executors_[task.executor];
    Instant ready = std::max(now, stage_ready_[task.description.stage_id]);
    if (!executor.warm) executor.warm = ready + executor.cost;
    ready = std::max(ready, *executor.warm);
    const Duration cost = cluster_.model.stage(task.node).warm_up;
    if (cost == Duration{}) return ready;
    const Instant warm = ready + on_this_shape(cost);
    return std::max(ready, executor.warm_for_stage.try_emplace(task.node, warm).first->second);
}

}  // namespace stagesim
