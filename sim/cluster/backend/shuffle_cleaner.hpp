#pragma once

#include <optional>
#include <set>
#include <vector>

#include "cluster/context.hpp"
#include "driver/driver.hpp"
#include "events/by_id.hpp"
#include "kernel/callback.hpp"

namespace stagesim {

/// Spark's ContextCleaner. The application is taken to drop a shuffle when the last job that could
/// read it has ended, and the next periodic garbage collection finds it.
class ShuffleCleaner final : SchedulerListener {
public:
    ShuffleCleaner(RunContext& run, Driver& driver, Callback<ShuffleId> on_cleaned);

    /// Those that a stage has begun to write, and that have not been cleaned.
    [[nodiscard]] const std::set<ShuffleId>& kept() const { return kept_; }

private:
    void on_job_start(const JobSubmitted& job) override;
    void on_job_end(const JobEnded& job) override;
    void on_stage_submitted(const StageSubmitted& stage) override;

    void count_references(NodeId node, std::int32_t change);
    void collect();

    RunContext& run_;
    Driver& driver_;
    Callback<ShuffleId> on_cleaned_;
    // From unfinished jobs, and from nodes that are themselves referred to.
    std::vector<std::int32_t> references_;
    ById<JobId, std::optional<NodeId>> active_jobs_;
    std::vector<NodeId> to_visit_;
    std::set<ShuffleId> kept_;
    std::vector<ShuffleId> garbage_;
};

}  // namespace stagesim
