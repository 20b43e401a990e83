#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "driver/millis.hpp"

namespace stagesim::scheduler {

/// The median of a growing list of durations; of two middle ones, the longer.
class RunningMedian {
public:
    void add(Millis duration) {
        if (!upper_.empty() && duration < upper_.top()) {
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

    [[nodiscard]] std::size_t size() const { return lower_.size() + upper_.size(); }
    [[nodiscard]] Millis median() const { return upper_.top(); }

private:
    std::priority_queue<Millis> lower_;
    std::priority_queue<Millis, std::vector<Millis>, std::greater<>> upper_;
};

}  // namespace stagesim::scheduler
