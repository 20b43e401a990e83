#pragma once

#include <map>

#include "driver/context.hpp"
#include "driver/health_tracker.hpp"
#include "driver/task_set_manager.hpp"

namespace stagesim::scheduler {

/// Finds the task sets that exclusion has left with nowhere to run, and says when to give up.
class UnschedulableTaskSets {
public:
    enum class Verdict : std::uint8_t { carry_on, timer_set, abort };

    UnschedulableTaskSets(Context& context, const HealthTracker& health)
        : context_(context), health_(health) {}

    /// The set may have a new task to run.
    void watch(const TaskSetManager& set);
    void forget(TaskSetId set);

    /// False if check() would let every set carry on.
    bool any_stuck() { return context_.excludes_on_failure() && may_be_stuck() && find_stuck(); }
    /// For a set that launched nothing in its turn.
    Verdict check(const TaskSetManager& set);
    /// Any launch, by any set, gives them all a fresh start.
    void clear_deadlines(const TaskSetManager& launcher) {
        if (any_deadline_) start_afresh(launcher);
    }
    [[nodiscard]] bool is_past_deadline(TaskSetId set) const;

private:
    /// False while there are more hosts than exclusions and any one set's failures could cover.
    [[nodiscard]] bool may_be_stuck() const {
        return context_.executors.alive_hosts() <= health_.exclusions() + most_hosts_with_failures_;
    }
    [[gnu::noinline]] bool find_stuck();
    [[gnu::noinline]] void start_afresh(const TaskSetManager& launcher);
    void tell_allocation(const TaskSetManager& set, bool unschedulable);
    /// The latest exclusion, or cause of a failure, that narrowed where the set can run.
    [[nodiscard]] EventId last_bar(const TaskSetManager& set) const;
    [[nodiscard]] bool is_stuck(const TaskSetManager& set) const;
    template <class Barred>
    [[nodiscard]] bool every_executor_is(Barred barred) const;

    Context& context_;
    const HealthTracker& health_;
    std::map<TaskSetId, const TaskSetManager*>
        watched_;  ///< Includes all that have had failures and can run a task.
    std::size_t most_hosts_with_failures_ = 0;  ///< At least that of any watched set.
    std::map<TaskSetId, Millis> deadlines_;
    bool any_deadline_ = false;  ///< Since the last launch, even of a set that is forgotten.
};

}  // namespace stagesim::scheduler
