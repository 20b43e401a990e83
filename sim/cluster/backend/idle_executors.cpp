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
    STAGESIM_ASSERT(swaps_.empty());
    const std::uint32_t place = places_[executor];
    if (place == 0) {
        members_.push_back(executor);
        places_[executor] = static_cast<std::uint32_t>(members_.size());
        return;
    }
    members_[place - 1] = members_.back();
    places_[members_.back()] = place;
    places_[executor] = 0;
    members_.pop_back();
}

}  // namespace stagesim
