#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "driver/context.hpp"
#include "driver/task_set_excludelist.hpp"

namespace stagesim::scheduler {

/// Excludes executors and hosts for the whole application. Does nothing unless that is switched on.
class HealthTracker {
public:
    explicit HealthTracker(Context& context)
        : context_(context), settings_(context.settings.exclusion) {}

    /// Only the failures of a set that succeeded count: the others may be the tasks' own fault.
    void update_for_successful_task_set(const TaskSetExcludelist& excludelist);
    void update_for_fetch_failure(ExecutorId map_executor);
    void handle_removed_executor(ExecutorId executor) { failure_expiries_.erase(executor); }

    void lift_expired_exclusions() {
        if (next_expiry_ && *next_expiry_ < context_.now()) lift_expired();
    }

    [[nodiscard]] bool any_excluded() const { return next_expiry_.has_value(); }
    [[nodiscard]] std::size_t exclusions() const { return executors_.size() + hosts_.size(); }
    [[nodiscard]] bool is_excluded(HostId host) const { return barred_hosts_[host]; }
    [[nodiscard]] bool bars(Place place) const {
        return any_excluded() && (barred_executors_[place.executor] || is_excluded(place.host));
    }
    /// The first time at which an offer lifts every exclusion, if there is one.
    [[nodiscard]] std::optional<Millis> last_expiry() const;
    [[nodiscard]] EventId last_exclusion() const { return last_exclusion_; }

private:
    struct Exclusion {
        Millis expiry;
        EventId event;
    };

    void exclude(ExecutorId executor);
    void exclude(HostId host);
    Exclusion start_exclusion(EventId event, const ExecutorKillRequested& kill);
    [[gnu::noinline]] void lift_expired();

    Context& context_;
    const ExclusionSettings& settings_;
    std::map<ExecutorId, std::vector<Millis>> failure_expiries_;
    std::map<ExecutorId, Exclusion> executors_;
    std::map<HostId, Exclusion> hosts_;
    // The keys of those two, for every offer to look up.
    ById<ExecutorId, bool> barred_executors_;
    ById<HostId, bool> barred_hosts_;
    std::map<HostId, std::int32_t> excluded_executors_on_;
    std::optional<Millis> next_expiry_;
    Millis last_expiry_{};
    EventId last_exclusion_ = EventId::none;
};

}  // namespace stagesim::scheduler
