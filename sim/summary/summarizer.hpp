#pragma once

#include <span>
#include <vector>

#include "events/by_id.hpp"
#include "events/event_stream.hpp"
#include "events/task_window.hpp"
#include "stagesim/scenario.hpp"
#include "stagesim/summary.hpp"
#include "summary/cause_log.hpp"
#include "summary/executor_usage.hpp"

namespace stagesim {

/// Builds a run's Summary. It watches every run, so of a healthy task's dozen events it takes two.
class Summarizer final : public ObserverOf<Summarizer>, public TaskCounter {
public:
    /// The jobs, which must outlive it, only tell which are `unfinished`.
    explicit Summarizer(std::span<const JobSpec> jobs = {});

    [[nodiscard]] EventTypes interests() const override;
    void observe(const Record& record) override;

    /// For a live run, in place of subscribing: faster, with the same result.
    void attach_to(EventStream& events);

    /// After `run_ended`.
    [[nodiscard]] Summary take() { return std::move(summary_); }

    void on(const Record& record, const RunStarted& started);
    void on(const Record& record, const RunEnded& ended);
    void on(const Record& record, const JobSubmitted& submitted);
    void on(const Record& record, const JobEnded& ended);
    void on(const Record& record, const JobSkipped& skipped);
    void on(const Record& record, const StageSubmitted& submitted);
    void on(const Record& record, const StageCompleted& completed);
    void on(const Record& record, const StageFailed& failed);
    void on(const Record& record, const TaskLaunched& launched) {
        count(record.id, record.t, record.cause, launched);
    }
    void on(const Record& record, const TaskEnded& ended) {
        count(record.id, record.t, record.cause, ended);
    }
    void on(const Record& record, const ExecutorAdded& added);
    void on(const Record& record, const ExecutorExited& exited);
    void on(const Record& record, const ExecutorRemoved& removed);
    void on(const Record& record, const FaultInjected& injected);
    void on(const Record& record, const TrackerRequestQueued& queued);
    void on(const Record& record, const MapOutputsRemoved& removed);

    void on(const Record&, const ShuffleCleaned& cleaned) { cleaned_[cleaned.shuffle] = true; }
    void on(const Record&, const MapOutputMigrated&) { ++summary_.outputs_migrated; }
    void on(const Record&, const MessageDropped&) { ++summary_.messages_dropped; }
    void on(const Record&, const ExecutorDecommissioning&) { ++summary_.executors.decommissioned; }
    void on(const Record&, const ExecutorExcluded&) { ++summary_.exclusions.executors; }
    void on(const Record&, const HostExcluded&) { ++summary_.exclusions.hosts; }
    void on(const Record&, const HostExcludedForStage&) { ++summary_.exclusions.hosts_for_stage; }
    void on(const Record&, const ExecutorExcludedForStage&) {
        ++summary_.exclusions.executors_for_stage;
    }

private:
    struct Launch {
        Instant at;
        bool speculative = false;
        bool ended = false;
    };
    struct AttemptBook {
        std::size_t previous = 0;  // The same stage's attempt before, in the sense of `latest_`.
        bool writes_shuffle = false;
    };
    struct OpenJob {
        std::vector<NodeId> stages;
        std::vector<StageId> stage_ids;
        std::vector<bool> finished;  // By partition of its result stage.
    };

    [[nodiscard]] std::size_t attempt_index(StageId stage, std::int32_t attempt) const;
    void count(EventId id, Instant t, EventId cause, const TaskLaunched& launched) override;
    void count(EventId id, Instant t, EventId cause, const TaskEnded& ended) override;
    [[gnu::noinline]] void count_failure(const Record& record, TaskOutcome outcome,
                                         TaskCounts& tasks, Duration took);
    void count_success(std::size_t attempt, std::int32_t partition, Duration took);
    void add_task_time(Duration took, Duration wasted);
    void total_up();

    std::span<const JobSpec> specs_;
    Summary summary_;
    CauseLog causes_;
    ExecutorUsage usage_;
    TaskWindow<Launch> launches_;
    bool attached_ = false;
    ById<StageId, std::size_t> latest_;  // One past its position in `attempts_`; 0 if it never ran.
    std::vector<AttemptBook> attempts_;
    ById<NodeId, std::vector<Duration>> output_costs_;  // What each map output took to write.
    ById<JobId, OpenJob> jobs_;
    std::vector<JobSummary> skipped_jobs_;
    ById<NodeId, bool> skipped_stages_;
    ById<ShuffleId, bool> cleaned_;
    Instant last_job_end_;
    std::optional<Instant> last_counted_end_;
};

}  // namespace stagesim
