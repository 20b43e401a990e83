#include "cluster/executor/warm_up.hpp"

#include <algorithm>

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

WarmUp::WarmUp(const Model& model) : model_(model), applies_(has_warm_up(model)) {}

Warmth WarmUp::cold(std::optional<Duration> own) const {
    return {.cost = on_this_shape(own.value_or(model_.scenario.cluster.warm_up))};
}

Duration WarmUp::on_this_shape(Duration warm_up) const {
    return scaled(warm_up, model_.cluster.warm_up_scale);
}

Instant WarmUp::work_out(Warmth& executor, NodeId stage, Instant earliest) const {
    if (!executor.warm) executor.warm = earliest + executor.cost;
    const Instant ready = std::max(earliest, *executor.warm);
    const Duration cost = model_.stage(stage).warm_up;
    if (cost == Duration{}) return ready;
    const Instant warm = ready + on_this_shape(cost);
    return std::max(ready, executor.warm_for_stage.try_emplace(stage, warm).first->second);
}

}  // namespace stagesim
