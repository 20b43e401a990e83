#pragma once

#include <map>
#include <tuple>

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A task is not retried after spark.task.maxFailures failures, nor a job failed for it sooner.
class TaskFailureLimit {
public:
    static constexpr std::string_view name = "task-failure-limit";

    void on(const TaskEnded& end, const Ledger& ledger) {
        if (end.outcome == TaskOutcome::success && !failures_.empty()) {
            // Even the success of an older attempt's task wipes the slate.
            failures_.erase(failures_.lower_bound({end.stage_id, end.partition, 0}),
                            failures_.lower_bound({end.stage_id, end.partition + 1, 0}));
        } else if (counts(end)) {
            ++failures_[{end.stage_id, end.partition, end.stage_attempt}];
            const std::int32_t ever =
                ++failures_ever_[{end.stage_id, end.partition, end.stage_attempt}];
            limit_reached_ = limit_reached_ || ever >= ledger.settings.task_max_failures;
        }
    }

    [[nodiscard]] Finding on(const TaskLaunched& launch, const Ledger& ledger) const {
        const auto found =
            failures_.find({launch.stage_id, launch.partition, launch.stage_attempt});
        if (found == failures_.end() || found->second < ledger.settings.task_max_failures)
            return {};
        return broken("partition {} of {} is launched again after {} failures", launch.partition,
                      ledger.name(launch.stage), found->second);
    }

    [[nodiscard]] Finding on(const JobEnded& end, const Ledger& ledger) const {
        if (end.reason != Reason::task_failures || limit_reached_) return {};
        return broken("job {} fails for task failures, but no task has failed {} times",
                      number(end.job), ledger.settings.task_max_failures);
    }

private:
    static bool counts(const TaskEnded& end) {
        return end.outcome == TaskOutcome::exception || end.outcome == TaskOutcome::result_lost ||
               (end.outcome == TaskOutcome::executor_lost && end.caused_by_app);
    }

    // By stage, partition and stage attempt. Spark's own count lies between the two.
    using Counts = std::map<std::tuple<StageId, std::int32_t, std::int32_t>, std::int32_t>;
    Counts failures_;
    Counts failures_ever_;
    bool limit_reached_ = false;
};

}  // namespace stagesim::invariants
