#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace stagesim::eventlog {

/// Between the middle two of an even number.
inline std::optional<std::int64_t> median(std::vector<std::int64_t> values) {
    if (values.empty()) return std::nullopt;
    const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), upper, values.end());
    if (values.size() % 2 == 1) return *upper;
    return (*upper + *std::max_element(values.begin(), upper)) / 2;
}

/// Welford's running mean and variance.
class Moments {
public:
    void add(std::int64_t value) {
        const auto sample = static_cast<double>(value);
        const double offset = sample - mean_;
        mean_ += offset / ++count_;
        squares_ += offset * (sample - mean_);
    }

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] double mean() const { return mean_; }
    [[nodiscard]] std::int64_t whole_mean() const { return static_cast<std::int64_t>(mean_); }
    /// The sum of squared distances from the mean.
    [[nodiscard]] double squares() const { return squares_; }

private:
    double count_ = 0;
    double mean_ = 0;
    double squares_ = 0;
};

}  // namespace stagesim::eventlog
