#include "cluster/backend/scheduler_ticks.hpp"

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {

void SchedulerTicks::set_ticks() {
    if (!revive_set_) set_revive_tick();
    const SpeculationSettings& speculation = cluster_.settings.speculation;
    const bool imminent = speculation_due_ > cluster_.now() &&
                          speculation_due_ <= cluster_.now() + speculation.interval;
    if (speculation.enabled && !imminent) set_speculation_tick(cluster_.now());
}

void SchedulerTicks::set_revive_tick() {
    // With exclusion, even an offer of no cores can lift an exclusion or abort a task set.
    const ExclusionSettings& exclusion = cluster_.settings.exclusion;
    const bool can_decide =
        cluster_.backend.has_free_cores() || exclusion.task_and_stage || exclusion.application;
    if (!can_decide || !cluster_.driver.has_pending_tasks()) return;
    revive_set_ = true;
    const CauseScope cause(cluster_.events, EventId::none);
    cluster_.clock.at<&SchedulerTicks::revive>(
        next_tick(cluster_.now(), cluster_.settings.revive_interval), this);
}

void SchedulerTicks::revive() {
    revive_set_ = false;
    if (!cluster_.driver.has_pending_tasks()) return;
    cluster_.backend.offer_all();
    const std::optional<Instant> expiry = cluster_.driver.last_wait_expiry();
    if (expiry && cluster_.now() <= *expiry) set_revive_tick();
}

void SchedulerTicks::set_speculation_tick(Instant earliest) {
    const Instant due = first_tick(std::max(earliest, cluster_.now() + Duration{1}),
                                   cluster_.settings.speculation.interval);
    // A check that is due at this very instant still runs, and sets the next itself.
    if (speculation_due_ == cluster_.now() && cluster_.clock.is_set(speculation_)) return;
    const CauseScope cause(cluster_.events, EventId::none);
    cluster_.clock.cancel(speculation_);
    speculation_due_ = due;
    speculation_ = cluster_.clock.at<&SchedulerTicks::check_speculation>(due, this);
}

void SchedulerTicks::check_speculation() {
    cluster_.driver.check_speculatable_tasks();
    if (const std::optional<Instant> next = cluster_.driver.next_speculation()) {
        set_speculation_tick(*next);
    }
}

}  // namespace stagesim
