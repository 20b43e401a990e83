#include "cluster/backend/dynamic_allocation.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

constexpr Duration allocation_interval = std::chrono::milliseconds(100);
constexpr std::int32_t max_allocated_executors = 100'000;

}  // namespace

DynamicAllocation::DynamicAllocation(RunContext& run, DriverEndpoint& endpoint)
    : run_(run),
      endpoint_(endpoint),
      monitor_(run.settings),
      target_(static_cast<std::int32_t>(run.model.cluster.executors.size())) {
    if (run.model.cluster.policy == ClusterPolicy::dynamic) run.events.subscribe(*this);
}

void DynamicAllocation::on(const Record&, const StageCreated& created) {
    stages_[created.stage_id].shuffle = created.shuffle;
    if (created.shuffle != ShuffleId::none) monitor_.set_in_use(created.shuffle, true);
}

void DynamicAllocation::on(const Record&, const StageSubmitted& submitted) {
    initializing_ = false;
    close_attempt(submitted.stage_id);
    Demand& stage = stages_[submitted.stage_id];
    stage.attempt = submitted.attempt;
    stage.pending = std::ssize(submitted.partitions);
    pending_ += stage.pending;
    demand_changed();
}

void DynamicAllocation::on(const Record&, const StageCompleted& completed) {
    close_attempt(completed.stage_id);
}

void DynamicAllocation::on(const Record&, const StageFailed& failed) {
    close_attempt(failed.stage_id);
}

void DynamicAllocation::on(const Record&, const StageRemoved& removed) {
    close_attempt(removed.stage_id);
    const ShuffleId shuffle = stages_[removed.stage_id].shuffle;
    if (shuffle != ShuffleId::none) monitor_.set_in_use(shuffle, false);
}

void DynamicAllocation::on(const Record&, const TaskLaunched& launched) {
    ++running_;
    blocked_by_exclusion_ = false;
    monitor_.task_started(launched.executor);
    Demand& stage = stages_[launched.stage_id];
    if (launched.speculative) speculative_tasks_.insert(launched.task);
    if (stage.attempt == launched.stage_attempt) {
        if (launched.speculative) {
            pending_speculative_ -=
                static_cast<std::int64_t>(stage.speculatable.erase(launched.partition));
        } else if (stage.pending > 0) {
            --stage.pending;
            --pending_;
        }
    }
    demand_changed();
}

void DynamicAllocation::on(const Record& record, const TaskEnded& ended) {
    if (ended.outcome != TaskOutcome::resubmitted) {
        --running_;
        monitor_.task_ended(ended.executor, record.t);
    }
    const bool speculative = speculative_tasks_.erase(ended.task) > 0;
    Demand& stage = stages_[ended.stage_id];
    if (stage.attempt == ended.stage_attempt) {
        if (ended.outcome == TaskOutcome::success) {
            pending_speculative_ -=
                static_cast<std::int64_t>(stage.speculatable.erase(ended.partition));
        } else if (ended.outcome != TaskOutcome::killed && !speculative) {
            ++stage.pending;
            ++pending_;
        }
    }
    demand_changed();
}

void DynamicAllocation::on(const Record&, const TaskSpeculatable& speculatable) {
    Demand& stage = stages_[speculatable.stage_id];
    if (stage.attempt != speculatable.stage_attempt) return;
    if (stage.speculatable.insert(speculatable.partition).second) ++pending_speculative_;
    demand_changed();
}

void DynamicAllocation::on(const Record&, const TimerSet& timer) {
    if (timer.kind != TimerKind::unschedulable_abort) return;
    blocked_by_exclusion_ = true;
    demand_changed();
}

void DynamicAllocation::on(const Record&, const MapOutputRegistered& registered) {
    monitor_.holds_output(registered.executor, registered.shuffle);
}

void DynamicAllocation::on(const Record&, const MapOutputMigrated& migrated) {
    monitor_.holds_output(migrated.executor, migrated.shuffle);
}

void DynamicAllocation::on(const Record& record, const ExecutorAdded& added) {
    monitor_.add(added.executor, record.t);
    demand_changed();
}

void DynamicAllocation::on(const Record&, const ExecutorRemoved& removed) {
    monitor_.remove(removed.executor);
    demand_changed();
}

void DynamicAllocation::close_attempt(StageId stage) {
    Demand& demand = stages_[stage];
    pending_ -= demand.pending;
    pending_speculative_ -= std::ssize(demand.speculatable);
    demand = {.shuffle = demand.shuffle};
    demand_changed();
}

void DynamicAllocation::demand_changed() {
    if (pending_ + pending_speculative_ == 0) {
        add_time_.reset();
        step_ = 1;
    } else if (!add_time_) {
        add_time_ = run_.now() + run_.settings.allocation.backlog_timeout;
    }
    if (!tick_due_ || *tick_due_ > run_.now() + allocation_interval) tick_by(run_.now());
}

/// Spark looks every 100 ms; only the looks that can change something are taken.
void DynamicAllocation::tick_by(Instant earliest) {
    const Instant due =
        first_tick(std::max(earliest, run_.now() + Duration{1}), allocation_interval);
    if (tick_due_ && *tick_due_ <= due) return;
    const CauseScope cause(run_.events, EventId::none);
    run_.clock.cancel(tick_);
    tick_due_ = due;
    tick_ = run_.clock.at<&DynamicAllocation::tick>(due, this);
}

void DynamicAllocation::tick() {
    const AllocationSettings& settings = run_.settings.allocation;
    tick_due_.reset();
    initializing_ = initializing_ && monitor_.expired(run_.now()).empty();
    if (!initializing_) adjust_target();
    if (has_surplus()) release_expired();
    if (add_time_ && target_ < std::min(needed(), settings.max_executors)) tick_by(*add_time_);
    const std::optional<Instant> deadline = monitor_.next_deadline();
    if (deadline && (initializing_ || has_surplus())) tick_by(*deadline);
}

bool DynamicAllocation::has_surplus() const {
    return endpoint_.active_count() > std::max(run_.settings.allocation.min_executors, target_);
}

void DynamicAllocation::release_expired() {
    for (const ExecutorId executor : monitor_.expired(run_.now())) {
        if (!has_surplus()) return;
        run_.events.set_cause(EventId::none);
        if (endpoint_.is_active(executor)) endpoint_.release_idle(executor);
    }
}

std::int32_t DynamicAllocation::needed() const {
    const std::int32_t slots = run_.model.cluster.cores / run_.settings.task_cpus;
    const auto tasks = static_cast<double>(pending_ + pending_speculative_ + running_);
    const double exact = std::ceil(tasks * run_.settings.allocation.ratio / slots);
    auto need = static_cast<std::int32_t>(std::min<double>(exact, max_allocated_executors));
    // A speculative copy must run on another executor than its original.
    if (slots > 1 && need == 1 && pending_speculative_ > 0) need = 2;
    return blocked_by_exclusion_ ? std::max(need, endpoint_.active_count() + 1) : need;
}

void DynamicAllocation::adjust_target() {
    const AllocationSettings& settings = run_.settings.allocation;
    const std::int32_t need = needed();
    const std::int32_t before = target_;
    if (need < target_) {
        target_ = std::max(need, settings.min_executors);
        step_ = 1;
    } else if (add_time_ && run_.now() >= *add_time_) {
        const std::int64_t grown = std::max(target_, endpoint_.active_count()) + step_;
        target_ = std::clamp(static_cast<std::int32_t>(std::min<std::int64_t>(grown, need)),
                             settings.min_executors, settings.max_executors);
        if (target_ > before) add_time_ = run_.now() + settings.sustained_backlog_timeout;
        step_ = target_ - before == step_ ? 2 * step_ : 1;
    }
    if (target_ == before) return;
    run_.events.emit_cause(AllocationChanged{.target = target_});
    endpoint_.request_total(target_);
    tick_by(run_.now());
}

}  // namespace stagesim
