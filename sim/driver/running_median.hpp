#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include "driver/millis.hpp"

namespace stagesim::scheduler {

/// The median of a growing list of durations; of two middle ones, the longer.
class RunningMedian {
public:
    /// There is no median of fewer than `quorum` durations, so until then they are only collected.
    explicit RunningMedian(std::size_t quorum) : quorum_(std::max<std::size_t>(quorum, 1)) {}

    void add(Millis duration) {
        if (has_median()) {
            add_to_halves(duration);
            return;
        }
        collected_.push_back(duration);
        if (collected_.size() == quorum_) split_collected();
    }

    [[nodiscard]] bool has_median() const { return !upper_.empty(); }
    [[nodiscard]] Millis median() const { return upper_.top(); }

private:
    void split_collected() {
        const auto middle = collected_.begin() + std::ssize(collected_) / 2;
        std::nth_element(collected_.begin(), middle, collected_.end());
        lower_ = decltype(lower_)(collected_.begin(), middle);
        upper_ = decltype(upper_)(middle, collected_.end());
        collected_ = std::vector<Millis>();
    }

    void add_to_halves(Millis duration) {
        if (duration < upper_.top()) {
            lower_.push(duration);
        } else {
            upper_.push(duration);
        }
        if (lower_.size() > upper_.size()) {
            upper_.push(lower_.top());
            lower_.pop();
        } else if (upper_.size() > lower_.size() + 1) {
            lower_.push(upper_.top());
            upper_.pop();
        }
    }

    std::size_t quorum_;
    std::vector<Millis> collected_;
    std::priority_queue<Millis> lower_;
    std::priority_queue<Millis, std::vector<Millis>, std::greater<>> upper_;
};

}  // namespace stagesim::scheduler
