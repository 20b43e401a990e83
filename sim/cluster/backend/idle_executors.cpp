#include "cluster/backend/idle_executors.hpp"

#include <algorithm>

namespace stagesim {

std::vector<ExecutorId> IdleExecutors::by_id() const {
    std::vector<ExecutorId> sorted = members_;
    std::ranges::sort(sorted);
    return sorted;
}

ExecutorId IdleExecutors::deal(Random& random) {
    const std::size_t dealt = swaps_.size();
    swaps_.push_back(static_cast<std::uint32_t>(dealt + random.below(members_.size() - dealt)));
    std::swap(members_[dealt], members_[swaps_.back()]);
    return members_[dealt];
}

void IdleExecutors::undo_deal() {
    for (; !swaps_.empty(); swaps_.pop_back()) {
        std::swap(members_[swaps_.size() - 1], members_[swaps_.back()]);
    }
}

void IdleExecutors::toggle(ExecutorId executor) {
    const std::int32_t position = positions_[executor];
    if (position == absent) {
        positions_[executor] = static_cast<std::int32_t>(members_.size());
        members_.push_back(executor);
        return;
    }
    members_[position] = members_.back();
    positions_[members_.back()] = position;
    positions_[executor] = absent;
    members_.pop_back();
}

}  // namespace stagesim
