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

std::string_view known_circle(const Effort& before, const Effort& now) {
    constexpr std::int64_t rounds_that_are_no_accident = 100;
    if (now.idle_decommissions - before.idle_decommissions < rounds_that_are_no_accident) return "";
    return ". Spark goes in the same circle: dynamic allocation keeps decommissioning idle "
           "executors that hold map output, and those tasks then run again. Have the output "
           "migrate (spark.storage.decommission.enabled and "
           "spark.storage.decommission.shuffleBlocks.enabled), or turn "
           "spark.decommission.enabled off";
}

}  // namespace

Limits::Limits(const Model& model)
    : most_steps_(step_limit(model)), most_attempts_(attempt_limit(model.settings)) {}

std::optional<std::string> Limits::check(const Effort& effort) {
    if (effort.progress > at_last_progress_.progress) at_last_progress_ = effort;
    std::string limit;
    if (effort.steps - at_last_progress_.steps > most_steps_) {
        limit = count_of(most_steps_, "step");
    } else if (effort.attempts - at_last_progress_.attempts > most_attempts_) {
        limit = count_of(most_attempts_, "attempt") + " of one task or stage";
    } else {
        return std::nullopt;
    }
    return limit.append(" without progress").append(known_circle(at_last_progress_, effort));
}

}  // namespace stagesim
