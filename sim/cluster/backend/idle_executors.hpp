#pragma once

#include <vector>

#include "cluster/per_id.hpp"
#include "kernel/prefetch.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

/// The executors that have room for a task, dealt out in random order without touching those
/// that are not reached.
class IdleExecutors {
public:
    void add(ExecutorId executor) { positions_.make(executor) = absent; }

    void set(ExecutorId executor, bool has_room) {
        if (has_room != (positions_[executor] != absent)) toggle(executor);
    }

    void expect_use(ExecutorId executor) const { prefetch(&positions_[executor]); }

    [[nodiscard]] std::size_t size() const { return members_.size(); }
    [[nodiscard]] std::vector<ExecutorId> by_id() const;

    /// The next step of a Fisher-Yates shuffle. Nothing may be set until undo_deal().
    ExecutorId deal(Random& random);
    /// Restores the order, so that an offer which launches nothing leaves no mark on later ones.
    void undo_deal();

private:
    static constexpr std::int32_t absent = -1;

    void toggle(ExecutorId executor);

    std::vector<ExecutorId> members_;
    PerExecutor<std::int32_t> positions_;
    std::vector<std::uint32_t> swaps_;
};

}  // namespace stagesim
