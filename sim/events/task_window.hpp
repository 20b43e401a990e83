#pragma once

#include <algorithm>
#include <vector>

#include "kernel/prefetch.hpp"
#include "stagesim/ids.hpp"

namespace stagesim {

/// What an observer knows of each task from the oldest that has not ended to the newest, so that
/// its memory follows the cluster's cores and not the length of the run. `Value` has a `bool
/// ended`.
template <class Value>
class TaskWindow {
public:
    [[nodiscard]] TaskId next_id() const { return id_at<TaskId>(next_); }

    /// For the task next_id().
    void add(const Value& value) {
        if (next_ - first_ == ring_.size()) grow();
        slot(next_++) = value;
    }

    /// Null unless the task was added and has not ended.
    Value* find(TaskId task) { return holds(task) ? &slot(index_of(task)) : nullptr; }
    [[nodiscard]] const Value* find(TaskId task) const {
        return holds(task) ? &slot(index_of(task)) : nullptr;
    }

    void prefetch(TaskId task) const {
        stagesim::prefetch(ring_.data() + (index_of(task) & mask_));
    }

    void end(Value& value) {
        value.ended = true;
        while (first_ < next_ && slot(first_).ended) ++first_;
    }

    template <class Visitor>
    void for_each_unended(Visitor visit) const {
        for (std::size_t task = first_; task < next_; ++task) {
            if (!slot(task).ended) visit(slot(task));
        }
    }

private:
    Value& slot(std::size_t task) { return ring_[task & mask_]; }
    [[nodiscard]] const Value& slot(std::size_t task) const { return ring_[task & mask_]; }

    [[nodiscard]] bool holds(TaskId task) const {
        return index_of(task) - first_ < next_ - first_ && !slot(index_of(task)).ended;
    }

    [[gnu::noinline]] void grow() {
        std::vector<Value> larger(std::max<std::size_t>(2 * ring_.size(), 32));
        const std::size_t mask = larger.size() - 1;
        for (std::size_t task = first_; task < next_; ++task) larger[task & mask] = slot(task);
        ring_ = std::move(larger);
        mask_ = mask;
    }

    std::vector<Value> ring_;  // Its size is a power of two.
    std::size_t mask_ = 0;
    std::size_t first_ = 0;
    std::size_t next_ = 0;
};

}  // namespace stagesim
