#include "driver/health_tracker.hpp"

#include <algorithm>
#include <utility>

namespace stagesim::scheduler {

void HealthTracker::update_for_successful_task_set(const TaskSetExcludelist& excludelist) {
    if (!settings_.application) return;
    for (const auto& [executor, failures] : excludelist.failures()) {
        std::vector<Millis>& expiries = failure_expiries_[executor];
        for (const auto& [index, task] : failures.by_index) {
            expiries.push_back(task.last + in_millis(settings_.timeout));
        }
        std::erase_if(expiries, [this](Millis expiry) { return expiry < context_.now(); });
        if (std::ssize(expiries) < settings_.application_failed_tasks_per_executor) continue;
        if (executors_.contains(executor)) continue;

        failure_expiries_.erase(executor);
        const CauseScope scope(context_.events, failures.last_cause);
        exclude(executor);
        const HostId host = context_.executors[executor].host;
        if (excluded_executors_on_[host] >= settings_.application_failed_executors_per_node) {
            exclude(host);
        }
    }
}

void HealthTracker::update_for_fetch_failure(ExecutorId map_executor) {
    if (!settings_.application || !settings_.on_fetch_failure) return;
    if (context_.settings.shuffle.service) {
        exclude(context_.executors[map_executor].host);
    } else {
        exclude(map_executor);
    }
}

void HealthTracker::exclude(ExecutorId executor) {
    if (std::exchange(barred_executors_[executor], true)) return;
    ++excluded_executors_on_[context_.executors[executor].host];
    executors_[executor] =
        start_exclusion(context_.events.emit(ExecutorExcluded{executor}), {.executor = executor});
}

void HealthTracker::exclude(HostId host) {
    if (std::exchange(barred_hosts_[host], true)) return;
    hosts_[host] = start_exclusion(context_.events.emit(HostExcluded{host}), {.host = host});
}

HealthTracker::Exclusion HealthTracker::start_exclusion(EventId event,
                                                        const ExecutorKillRequested& kill) {
    const CauseScope scope(context_.events, event);
    if (settings_.kill_excluded) context_.kill_executors(kill);
    const Millis expiry = context_.now() + in_millis(settings_.timeout);
    if (!next_expiry_) next_expiry_ = expiry;
    last_expiry_ = expiry;
    last_exclusion_ = event;
    return {expiry, event};
}

void HealthTracker::lift_expired() {
    next_expiry_.reset();
    const auto lift_from = [this](auto& exclusions, auto lift) {
        for (auto entry = exclusions.begin(); entry != exclusions.end();) {
            const Exclusion exclusion = entry->second;
            if (exclusion.expiry < context_.now()) {
                const CauseScope scope(context_.events, exclusion.event);
                lift(entry->first);
                entry = exclusions.erase(entry);
            } else {
                next_expiry_ = std::min(next_expiry_.value_or(Millis::max()), exclusion.expiry);
                ++entry;
            }
        }
    };
    lift_from(executors_, [this](ExecutorId executor) {
        --excluded_executors_on_[context_.executors[executor].host];
        barred_executors_[executor] = false;
        context_.events.emit(ExecutorUnexcluded{executor});
    });
    lift_from(hosts_, [this](HostId host) {
        barred_hosts_[host] = false;
        context_.events.emit(HostUnexcluded{host});
    });
}

std::optional<Millis> HealthTracker::last_expiry() const {
    if (!any_excluded()) return std::nullopt;
    return last_expiry_ + Millis{1};
}

}  // namespace stagesim::scheduler
