#pragma once

#include <vector>

#include "events/by_id.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

/// The executors that have room for a task, dealt out in random order without touching those
/// that are not reached.
class IdleExecutors {
public:
    void set(ExecutorId executor, bool has_room) {
        if (has_room != (places_[executor] != 0)) toggle(executor);
    }

    [[nodiscard]] std::size_t size() const { return members_.size(); }
    [[nodiscard]] std::vector<ExecutorId> by_id() const;

    /// The next step of a Fisher-Yates shuffle. Nothing may be set until undo_deal().
    ExecutorId deal(Random& random);
    /// Restores the order, so that an offer which launches nothing leaves no mark on later ones.
    void undo_deal();

private:
    [[gnu::noinline]] void toggle(ExecutorId executor);

    std::vector<ExecutorId> members_;
    ById<ExecutorId, std::uint32_t> places_;  // In `members_`, from 1; or 0.
    std::vector<std::uint32_t> swaps_;
};

}  // namespace stagesim
