#include "summary/summarizer.hpp"

#include <algorithm>

namespace stagesim {
namespace {

/// Millions of tasks that each last for years would overflow a sum of microseconds.
void add_saturating(Duration& total, Duration more) {
    total += std::min(more, Duration::max() - total);
}

std::size_t slots_for(const std::vector<std::int32_t>& partitions) {
    return partitions.empty() ? 0 : index_of(std::ranges::max(partitions)) + 1;
}

}  // namespace

Summarizer::Summarizer(std::span<const JobSpec> jobs) : specs_(jobs) {
    constexpr std::size_t small_run = 8;
    summary_.stage_attempts.reserve(small_run);
    attempts_.reserve(small_run);
}

EventTypes Summarizer::interests() const {
    static const EventTypes types = ObserverOf::interests() | CauseLog::notable_types();
    return attached_ ? types & ~event_types<TaskLaunched, TaskEnded>() : types;
}

void Summarizer::attach_to(EventStream& events) {
    attached_ = true;
    events.count_tasks_with(*this);
    events.subscribe(*this);
}

void Summarizer::observe(const Record& record) {
    if (CauseLog::notable_types()[record.event.index()]) causes_.keep(record);
    dispatch(*this, record);
}

void Summarizer::on(const Record&, const RunStarted& started) {
    summary_.cluster = started.cluster;
    summary_.executors.initial = started.executors;
    summary_.executors.cores = started.cores;
}

void Summarizer::on(const Record& record, const RunEnded& ended) {
    summary_.outcome = ended.outcome;
    summary_.hang_reason = ended.reason;
    const bool unfinished = ended.outcome == Outcome::hung || ended.outcome == Outcome::stopped;
    for (JobSummary& job : summary_.jobs) {
        if (unfinished && !job.ended) job.outcome = ended.outcome;
    }
    if (unfinished) summary_.hang_causes = causes_.chain_from(record);
    const Instant end = unfinished ? record.t : last_job_end_;
    if (!summary_.jobs.empty()) {
        const Instant counted = unfinished ? end : last_counted_end_.value_or(end);
        summary_.duration = std::max(counted - summary_.jobs.front().submitted, Duration{});
    }
    launches_.for_each_unended([&](const Launch& launch) {
        const Duration took = std::max(end - launch.at, Duration{});
        add_task_time(took, took);
    });
    usage_.settle(end, summary_);
    total_up();
}

void Summarizer::total_up() {
    TaskCounts& total = summary_.tasks;
    for (const StageAttemptSummary& attempt : summary_.stage_attempts) {
        total.launched += attempt.tasks.launched;
        total.succeeded += attempt.tasks.succeeded;
        total.failed += attempt.tasks.failed;
        total.killed += attempt.tasks.killed;
        total.speculative += attempt.tasks.speculative;
    }
    // They come last, so that a job's id is its position.
    summary_.jobs.insert(summary_.jobs.end(), skipped_jobs_.begin(), skipped_jobs_.end());
    std::ranges::sort(summary_.skipped_stages);
}

void Summarizer::on(const Record& record, const JobSubmitted& submitted) {
    STAGESIM_ASSERT(index_of(submitted.job) == summary_.jobs.size());
    summary_.jobs.push_back({.job = submitted.job,
                             .entry = submitted.entry,
                             .stage = submitted.stage,
                             .outcome = Outcome::hung,
                             .submitted = record.t,
                             .pool = submitted.pool});
    jobs_[submitted.job] = {submitted.stages, submitted.stage_ids};
}

void Summarizer::on(const Record& record, const JobEnded& ended) {
    JobSummary& job = summary_.jobs.at(index_of(ended.job));
    if (job.ended) return;
    job.ended = last_job_end_ = record.t;
    const bool counts = index_of(job.entry) >= specs_.size() || !specs_[job.entry].unfinished;
    if (counts) last_counted_end_ = record.t;
    job.outcome = ended.outcome;
    job.reason = ended.reason;
    const OpenJob open = std::exchange(jobs_[ended.job], {});
    if (ended.outcome == Outcome::failed) {
        job.causes = causes_.chain_from(record);
        causes_.keep(record);
        return;
    }
    for (std::size_t i = 0; i < open.stages.size(); ++i) {
        if (std::as_const(latest_)[open.stage_ids[i]] != 0) continue;
        ++job.skipped_stages;
        const NodeId stage = open.stages[i];
        if (!std::exchange(skipped_stages_[stage], true)) summary_.skipped_stages.push_back(stage);
    }
}

void Summarizer::on(const Record& record, const JobSkipped& skipped) {
    skipped_jobs_.push_back(
        {.entry = skipped.entry, .stage = skipped.stage, .submitted = record.t});
}

void Summarizer::on(const Record& record, const StageSubmitted& submitted) {
    summary_.stage_attempts.push_back(
        {.stage = submitted.stage,
         .stage_id = submitted.stage_id,
         .attempt = submitted.attempt,
         .job = submitted.job,
         .partitions = static_cast<std::int32_t>(submitted.partitions.size()),
         .submitted = record.t});
    const bool writes_shuffle = submitted.shuffle != ShuffleId::none;
    attempts_.push_back({latest_[submitted.stage_id], writes_shuffle});
    latest_[submitted.stage_id] = attempts_.size();

    const auto make_room = [&](auto& slots) {
        slots.resize(std::max(slots.size(), slots_for(submitted.partitions)));
    };
    if (writes_shuffle) {
        make_room(output_costs_[submitted.stage]);
    } else {
        make_room(jobs_[submitted.job].finished);
    }
}

inline std::size_t Summarizer::attempt_index(StageId stage, std::int32_t attempt) const {
    std::size_t past = latest_[stage];
    while (past != 0 && summary_.stage_attempts[past - 1].attempt != attempt) {
        past = attempts_[past - 1].previous;
    }
    STAGESIM_ASSERT(past != 0);
    return past - 1;
}

void Summarizer::on(const Record& record, const StageCompleted& completed) {
    auto& attempt = summary_.stage_attempts[attempt_index(completed.stage_id, completed.attempt)];
    attempt.ended = record.t;
    attempt.missing = std::max(completed.missing, 0);
}

void Summarizer::on(const Record& record, const StageFailed& failed) {
    auto& attempt = summary_.stage_attempts[attempt_index(failed.stage_id, failed.attempt)];
    if (attempt.ended) return;  // Spark reports an attempt again when its job is cancelled.
    attempt.ended = record.t;
    attempt.failure = failed.reason;
}

void Summarizer::count(EventId, Instant t, EventId, const TaskLaunched& launched) {
    launches_.add({t, launched.speculative});
    TaskCounts& tasks =
        summary_.stage_attempts[attempt_index(launched.stage_id, launched.stage_attempt)].tasks;
    ++tasks.launched;
    tasks.speculative += launched.speculative ? 1 : 0;
    ++summary_.launches_by_locality.at(index_of(launched.locality));
}

void Summarizer::count(EventId id, Instant t, EventId cause, const TaskEnded& ended) {
    Launch* launch = launches_.find(ended.task);
    if (launch == nullptr) return;  // It is `resubmitted`, after its first end.
    launches_.end(*launch);
    const Duration took = t - launch->at;
    const std::size_t attempt = attempt_index(ended.stage_id, ended.stage_attempt);
    TaskCounts& tasks = summary_.stage_attempts[attempt].tasks;
    if (ended.outcome != TaskOutcome::success) [[unlikely]]
        return count_failure({id, t, cause, ended}, ended.outcome, tasks, took);
    ++tasks.succeeded;
    summary_.speculative_wins += launch->speculative ? 1 : 0;
    count_success(attempt, ended.partition, took);
}

void Summarizer::count_failure(const Record& record, TaskOutcome outcome, TaskCounts& tasks,
                               Duration took) {
    add_task_time(took, took);
    if (outcome == TaskOutcome::killed) {
        ++tasks.killed;
        return;
    }
    ++tasks.failed;
    causes_.keep(record);
    if (outcome == TaskOutcome::fetch_failed || outcome == TaskOutcome::metadata_fetch_failed) {
        ++summary_.fetch_failures;
    }
}

// A second map output replaces the first, whereas a second result is thrown away.
inline void Summarizer::count_success(std::size_t attempt, std::int32_t partition, Duration took) {
    const StageAttemptSummary& stage = summary_.stage_attempts[attempt];
    const std::size_t slot = index_of(partition);
    if (attempts_[attempt].writes_shuffle) {
        std::vector<Duration>& costs = output_costs_[stage.stage];
        add_task_time(took, slot < costs.size() ? std::exchange(costs[slot], took) : took);
    } else {
        std::vector<bool>& finished = jobs_[stage.job].finished;
        const bool needed = slot < finished.size() && !finished[slot];
        if (needed) finished[slot] = true;
        add_task_time(took, needed ? Duration{} : took);
    }
}

void Summarizer::add_task_time(Duration took, Duration wasted) {
    add_saturating(summary_.task_time, took);
    add_saturating(summary_.wasted_task_time, wasted);
}

void Summarizer::on(const Record& record, const ExecutorAdded& added) {
    usage_.arrive(record.t, added);
}

void Summarizer::on(const Record& record, const ExecutorExited& exited) {
    usage_.leave(record.t, exited.executor);
}

void Summarizer::on(const Record& record, const ExecutorRemoved& removed) {
    usage_.leave(record.t, removed.executor);
    if (removed.reason == LossReason::idle) {
        ++summary_.executors.released;
    } else if (removed.reason != LossReason::recorded_removal) {
        ++summary_.executors_lost;
    }
}

void Summarizer::on(const Record&, const FaultInjected& injected) {
    ++summary_.fault_firings;
    std::vector<std::int32_t>& fired = summary_.faults_fired;
    const auto place = std::ranges::lower_bound(fired, injected.fault);
    if (place == fired.end() || *place != injected.fault) fired.insert(place, injected.fault);
}

void Summarizer::on(const Record&, const TrackerRequestQueued& queued) {
    ++summary_.tracker_requests;
    summary_.longest_tracker_queue = std::max(summary_.longest_tracker_queue, queued.queue_length);
}

void Summarizer::on(const Record&, const MapOutputsRemoved& removed) {
    if (!cleaned_[removed.shuffle]) summary_.outputs_lost += std::ssize(removed.partitions);
}

}  // namespace stagesim
