#include "cluster/backend/executor_monitor.hpp"

#include <algorithm>

namespace stagesim {

void ExecutorMonitor::add(ExecutorId executor, Instant now) {
    executors_[executor].idle_since = now;
    present_.push_back(executor);
    note_deadline(deadline(executors_[executor]));
}

void ExecutorMonitor::remove(ExecutorId executor) {
    std::erase(present_, executor);
}

void ExecutorMonitor::task_ended(ExecutorId executor, Instant now) {
    Tracked& tracked = executors_[executor];
    if (--tracked.running > 0) return;
    tracked.idle_since = now;
    note_deadline(deadline(tracked));
}

void ExecutorMonitor::holds_output(ExecutorId executor, ShuffleId shuffle) {
    if (settings_.shuffle.service || !settings_.allocation.shuffle_tracking) return;
    Tracked& tracked = executors_[executor];
    const auto place = std::ranges::lower_bound(tracked.shuffles, shuffle);
    if (place != tracked.shuffles.end() && *place == shuffle) return;
    tracked.shuffles.insert(place, shuffle);
    shuffles_[shuffle].holders.push_back(executor);
    if (shuffles_[shuffle].in_use) ++tracked.shuffles_in_use;
}

void ExecutorMonitor::set_in_use(ShuffleId shuffle, bool in_use) {
    if (std::exchange(shuffles_[shuffle].in_use, in_use) == in_use) return;
    for (const ExecutorId holder : shuffles_[shuffle].holders) {
        executors_[holder].shuffles_in_use += in_use ? 1 : -1;
        note_deadline(deadline(executors_[holder]));
    }
}

std::vector<ExecutorId> ExecutorMonitor::expired(Instant now) {
    std::vector<ExecutorId> found;
    if (!any_expired_ && (!next_deadline_ || now < *next_deadline_)) return found;
    next_deadline_.reset();
    for (const ExecutorId executor : present_) {
        const std::optional<Instant> due = deadline(executors_[executor]);
        if (due && *due <= now) {
            found.push_back(executor);
        } else {
            note_deadline(due);
        }
    }
    any_expired_ = !found.empty();
    std::ranges::sort(found, {}, [](ExecutorId executor) { return name_of(executor); });
    return found;
}

std::optional<Instant> ExecutorMonitor::deadline(const Tracked& executor) const {
    const AllocationSettings& allocation = settings_.allocation;
    if (executor.running > 0 || executor.shuffles_in_use > 0) return std::nullopt;
    if (executor.shuffles.empty()) return executor.idle_since + allocation.idle_timeout;
    if (!allocation.shuffle_tracking_timeout) return std::nullopt;
    return executor.idle_since +
           std::max(allocation.idle_timeout, *allocation.shuffle_tracking_timeout);
}

void ExecutorMonitor::note_deadline(std::optional<Instant> deadline) {
    if (deadline && (!next_deadline_ || *deadline < *next_deadline_)) next_deadline_ = deadline;
}

}  // namespace stagesim
