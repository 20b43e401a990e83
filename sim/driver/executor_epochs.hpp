#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "stagesim/ids.hpp"

namespace stagesim::scheduler {

/// For each executor, the latest epoch in which something happened to it.
class ExecutorEpochs {
public:
    /// Whether it happened in that epoch or a later one.
    [[nodiscard]] bool covers(ExecutorId executor, std::int32_t epoch) const {
        return index_of(executor) < epochs_.size() && epochs_[index_of(executor)] >= epoch;
    }

    /// False if the epoch was covered already.
    bool raise(ExecutorId executor, std::int32_t epoch) {
        if (covers(executor, epoch)) return false;
        epochs_.resize(std::max(epochs_.size(), index_of(executor) + 1), never);
        epochs_[index_of(executor)] = epoch;
        return true;
    }

    void forget(ExecutorId executor) {
        if (index_of(executor) < epochs_.size()) epochs_[index_of(executor)] = never;
    }

private:
    static constexpr std::int32_t never = -1;
    std::vector<std::int32_t> epochs_;
};

}  // namespace stagesim::scheduler
