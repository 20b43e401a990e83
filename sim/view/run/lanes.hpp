#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace stagesim::view {

/// Hands out the lowest lane that is free, so that things drawn in one lane never overlap.
class Lanes {
public:
    std::int32_t take() {
        if (free_.empty()) return count_++;
        const std::int32_t lane = free_.top();
        free_.pop();
        return lane;
    }

    void release(std::int32_t lane) { free_.push(lane); }

    /// The most that were in use at once.
    [[nodiscard]] std::int32_t count() const { return count_; }

private:
    std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> free_;
    std::int32_t count_ = 0;
};

}  // namespace stagesim::view
