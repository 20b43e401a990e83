#pragma once

#include <algorithm>

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// An attempt has exactly the gaps of its shuffle, or the partitions that its job still lacks.
class MissingPartitions {
public:
    static constexpr std::string_view name = "missing-partitions";

    void on(const JobSubmitted& job, const Ledger&) { job_widths_[job.job] = job.partitions; }

    Finding on(const StageSubmitted& submitted, const Ledger& ledger) {
        const Ledger::Stage& stage = ledger.stages[submitted.stage_id];
        if (stage.is_result && stage.latest_attempt < 0) {
            // Events give only the number of a job's partitions, so its first attempt defines them.
            if (std::ssize(submitted.partitions) == job_widths_[submitted.job]) return {};
            return broken("{} is submitted with {} partitions, and its job needs {}",
                          ledger.name(submitted.stage), submitted.partitions.size(),
                          job_widths_[submitted.job]);
        }
        list_missing(stage, ledger.shuffles[submitted.stage]);
        if (submitted.partitions == missing_) return {};
        const auto parting = std::ranges::mismatch(submitted.partitions, missing_);
        const bool surplus = parting.in1 != submitted.partitions.end() &&
                             std::ranges::count(missing_, *parting.in1) == 0;
        if (surplus || parting.in2 == missing_.end()) {
            return broken("{} is submitted with partition {}, which is not missing",
                          ledger.name(submitted.stage), *parting.in1);
        }
        return broken("{} is submitted without its missing partition {}",
                      ledger.name(submitted.stage), *parting.in2);
    }

private:
    void list_missing(const Ledger::Stage& stage, const Ledger::Shuffle& shuffle) {
        missing_.clear();
        for (const std::int32_t partition : stage.wanted) {
            if (stage.owed.at(partition)) missing_.push_back(partition);
        }
        if (stage.is_result) return;
        for (std::int32_t partition = 0; partition < std::ssize(shuffle.outputs); ++partition) {
            if (!shuffle.has(partition)) missing_.push_back(partition);
        }
    }

    ById<JobId, std::int32_t> job_widths_;
    std::vector<std::int32_t> missing_;
};

}  // namespace stagesim::invariants
