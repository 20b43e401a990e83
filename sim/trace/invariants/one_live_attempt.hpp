#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A stage has one live attempt at most: it is not submitted while it runs, attempts count up,
/// and only the newest task set launches tasks, until its attempt fails.
class OneLiveAttempt {
public:
    static constexpr std::string_view name = "one-live-attempt";

    Finding on(const StageSubmitted& submitted, const Ledger& ledger) {
        // An attempt without partitions has no task set, and leaves the older one as it is.
        if (!submitted.partitions.empty()) launching_[submitted.stage_id] = submitted.attempt;
        const Ledger::Stage& stage = ledger.stages[submitted.stage_id];
        const std::string& who = ledger.name(submitted.stage);
        if (!stage.live) return broken("{} is submitted, but no job has it", who);
        if (stage.running) return broken("{} is submitted while it runs", who);
        // A stage that was skipped at first starts at attempt 1.
        const bool late_start = stage.latest_attempt < 0 && submitted.attempt == 1;
        if (late_start || submitted.attempt == stage.latest_attempt + 1) return {};
        return broken("{} is submitted as attempt {}, not {}", who, submitted.attempt,
                      stage.latest_attempt + 1);
    }

    static Finding on(const StageCompleted& completed, const Ledger& ledger) {
        const Ledger::Stage& stage = ledger.stages[completed.stage_id];
        if (stage.running && completed.attempt == stage.latest_attempt) return {};
        return broken("attempt {} of {} completes, but is not running", completed.attempt,
                      ledger.name(completed.stage));
    }

    void on(const StageFailed& failed, const Ledger&) { launching_[failed.stage_id].reset(); }

    [[nodiscard]] Finding on(const TaskLaunched& launch, const Ledger& ledger) const {
        if (launching_[launch.stage_id] == launch.stage_attempt) return {};
        return broken("task {} is launched for attempt {} of {}, which is not live",
                      number(launch.task), launch.stage_attempt, ledger.name(launch.stage));
    }

private:
    ById<StageId, std::optional<std::int32_t>> launching_;
};

}  // namespace stagesim::invariants
