#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "driver/lookup.hpp"
#include "driver/millis.hpp"
#include "stagesim/ids.hpp"

namespace stagesim::scheduler {

/// The decommission notices that the driver remembers.
class DecommissionNotices {
public:
    struct Notice {
        Millis time{};
        bool whole_host = false;
    };

    /// That many notices outlast their executors.
    explicit DecommissionNotices(std::int32_t retained) : retained_(retained) {}

    void add(ExecutorId executor, Notice notice) { notices_[executor] = notice; }

    void executor_lost(ExecutorId executor) {
        if (!notices_.contains(executor)) return;
        lost_.push_back(executor);
        if (std::ssize(lost_) <= retained_) return;
        notices_.erase(lost_.front());
        lost_.pop_front();
    }

    [[nodiscard]] const Notice* find(ExecutorId executor) const {
        return lookup(notices_, executor);
    }

    /// Whether an executor that has had a notice is still there.
    [[nodiscard]] bool under_way() const { return notices_.size() > lost_.size(); }

private:
    std::int32_t retained_;
    std::map<ExecutorId, Notice> notices_;
    std::list<ExecutorId> lost_;  ///< Oldest first.
};

}  // namespace stagesim::scheduler
