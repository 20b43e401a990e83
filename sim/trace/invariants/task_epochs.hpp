#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// The tracker's epoch rises by one at a time, and also whenever a map stage ends. A task carries
/// the epoch at which its attempt was submitted.
class TaskEpochs {
public:
    static constexpr std::string_view name = "task-epochs";

    Finding on(const EpochRaised& raised, const Ledger&) {
        rise_owed_ = false;
        if (raised.epoch == ++epoch_) return {};
        return broken("the epoch goes from {} to {}", epoch_ - 1, raised.epoch);
    }

    void on(const StageCompleted& completed, const Ledger& ledger) {
        rise_owed_ = !ledger.stages[completed.stage_id].is_result;
    }

    Finding on(const StageSubmitted& submitted, const Ledger& ledger) {
        if (!submitted.partitions.empty()) epochs_[submitted.stage_id] = epoch_;
        if (!rise_owed_) return {};
        return broken("{} is submitted, but the end of a map stage has not raised the epoch",
                      ledger.name(submitted.stage));
    }

    [[nodiscard]] Finding on(const TaskLaunched& launch, const Ledger&) const {
        if (launch.epoch == epochs_[launch.stage_id]) return {};
        return broken("task {} carries epoch {}, and its attempt was submitted at epoch {}",
                      number(launch.task), launch.epoch, epochs_[launch.stage_id]);
    }

private:
    std::int32_t epoch_ = 0;
    bool rise_owed_ = false;
    ById<StageId, std::int32_t> epochs_;
};

}  // namespace stagesim::invariants
