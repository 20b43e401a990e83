#pragma once

#include <algorithm>
#include <cmath>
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

/// Mann and Whitney's rank test at two standard errors. A few very long tasks do not blunt it.
inline bool tends_to_exceed(const std::vector<std::int64_t>& some,
                            std::vector<std::int64_t> others) {
    std::ranges::sort(others);
    double lead = 0;  // Pairs won less pairs lost.
    for (const std::int64_t value : some) {
        const auto [low, high] = std::equal_range(others.begin(), others.end(), value);
        lead += static_cast<double>((low - others.begin()) - (others.end() - high));
    }
    const auto m = static_cast<double>(some.size());
    const auto n = static_cast<double>(others.size());
    return lead > 2 * std::sqrt(m * n * (m + n + 1) / 3);
}

class Mean {
public:
    void add(std::int64_t value) {
        sum_ += static_cast<double>(value);
        ++count_;
    }

    [[nodiscard]] bool empty() const { return count_ == 0; }
    /// 0 of no values.
    [[nodiscard]] std::int64_t value() const {
        return empty() ? 0 : static_cast<std::int64_t>(sum_ / count_);
    }

private:
    double sum_ = 0;
    double count_ = 0;
};

}  // namespace stagesim::eventlog
