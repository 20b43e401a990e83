#include "cluster/run/limits.hpp"

#include <algorithm>

#include "stagesim/text.hpp"

namespace stagesim {
namespace {

/// A task takes about five steps when all goes well, so this leaves room to do everything again
/// many times over.
std::int64_t step_limit(const Model& model) {
    return 5'000'000 + 100 * model.tasks + 10'000 * std::ssize(model.cluster.executors);
}

/// Spark itself ends a run at its own limits, but retries for ever what it holds against nobody.
std::int64_t attempt_limit(const Settings& settings) {
    constexpr std::int64_t uncounted_attempts = 10'000;
    return uncounted_attempts +
           std::max(settings.task_max_failures, settings.stage_max_consecutive_attempts);
}

}  // namespace

Limits::Limits(const Model& model)
    : most_steps_(step_limit(model)), most_attempts_(attempt_limit(model.settings)) {}

std::optional<std::string> Limits::check(const Effort& effort) {
    if (effort.progress > at_last_progress_.progress) at_last_progress_ = effort;
    if (effort.steps - at_last_progress_.steps > most_steps_) {
        return count_of(most_steps_, "step") + " without progress";
    }
    if (effort.attempts - at_last_progress_.attempts > most_attempts_) {
        return count_of(most_attempts_, "attempt") + " of one task or stage without progress";
    }
    return std::nullopt;
}

}  // namespace stagesim
