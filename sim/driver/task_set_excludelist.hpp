#pragma once

#include <cstdint>
#include <map>

#include "driver/context.hpp"
#include "driver/task_set.hpp"
#include "events/by_id.hpp"

namespace stagesim::scheduler {

/// The failures of one task set, and the executors and hosts that they bar it from.
class TaskSetExcludelist {
public:
    struct TaskFailures {
        std::int32_t count = 0;
        Millis last{};
    };

    struct ExecutorFailures {
        std::map<std::int32_t, TaskFailures> by_index;
        EventId last_cause = EventId::none;
    };

    TaskSetExcludelist(Context& context, const StageAttempt& attempt)
        : context_(context), attempt_(attempt) {}

    void update_for_failed_task(ExecutorId executor, std::int32_t index);

    // With only the application level switched on, failures are counted but bar nothing.

    [[nodiscard]] bool bars_stage(Place place) const {
        return may_bar(place.host) &&
               (excluded_hosts_[place.host] || excluded_executors_[place.executor]);
    }
    [[nodiscard]] bool bars_task(Place place, std::int32_t index) const;
    /// False if nothing has failed on the host, so that it bars no task.
    [[nodiscard]] bool may_bar(HostId host) const {
        return context_.settings.exclusion.task_and_stage && has_failures_[host];
    }
    [[nodiscard]] std::size_t hosts_with_failures() const { return hosts_.size(); }

    [[nodiscard]] const std::map<ExecutorId, ExecutorFailures>& failures() const {
        return executors_;
    }

private:
    struct HostFailures {
        std::map<std::int32_t, std::int32_t> by_index;
        std::int32_t excluded_executors = 0;
    };

    Context& context_;
    const StageAttempt& attempt_;
    std::map<ExecutorId, ExecutorFailures> executors_;
    std::map<HostId, HostFailures> hosts_;
    // Every offer asks for these, and one of the whole cluster asks for each idle executor.
    ById<HostId, bool> has_failures_;
    ById<HostId, bool> excluded_hosts_;
    ById<ExecutorId, bool> excluded_executors_;
};

}  // namespace stagesim::scheduler
