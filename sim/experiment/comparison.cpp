#include "experiment/comparison.hpp"

#include <cmath>

#include "experiment/statistics.hpp"

namespace stagesim {
namespace {

using Samples = std::vector<Sample>;

/// However sure it is, a smaller change is not worth a setting.
constexpr double least_change = 0.01;

Change relative_change(double before, double after, const PairedTest& test) {
    if (before == 0) return {};
    const double change = after / before - 1;
    return {change, test.beyond_noise() && std::abs(change) >= least_change};
}

Change success_change(const Samples& before, const Samples& after) {
    PairedTest test;
    double net = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        const int difference = int{after[i].in_time} - int{before[i].in_time};
        test.add(difference);
        net += difference;
    }
    return {net / static_cast<double>(before.size()), test.beyond_noise()};
}

Change duration_change(const Samples& before, const Samples& after) {
    PairedTest test;
    double total_before = 0;
    double total_after = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        if (!before[i].succeeded || !after[i].succeeded) continue;
        test.add(static_cast<double>((after[i].duration - before[i].duration).count()));
        total_before += static_cast<double>(before[i].duration.count());
        total_after += static_cast<double>(after[i].duration.count());
    }
    return relative_change(total_before, total_after, test);
}

class CostPerSuccess {
public:
    explicit CostPerSuccess(const Samples& samples) : runs_(static_cast<double>(samples.size())) {
        for (const Sample& sample : samples) {
            cost_ += sample.cost;
            if (sample.succeeded) ++successes_;
        }
    }

    [[nodiscard]] bool exists() const { return successes_ > 0; }
    [[nodiscard]] double value() const { return cost_ / successes_; }

    /// The ratio made linear: these terms have it as their mean, and its variance, so they pair.
    [[nodiscard]] double term(const Sample& sample) const {
        return value() + (sample.cost - (sample.succeeded ? value() : 0)) * runs_ / successes_;
    }

private:
    double runs_;
    double cost_ = 0;
    double successes_ = 0;
};

Change cost_change(const Samples& before, const Samples& after) {
    const CostPerSuccess old_cost(before);
    const CostPerSuccess new_cost(after);
    if (!old_cost.exists() || !new_cost.exists()) return {};
    PairedTest test;
    for (std::size_t i = 0; i < before.size(); ++i) {
        test.add(new_cost.term(after[i]) - old_cost.term(before[i]));
    }
    return relative_change(old_cost.value(), new_cost.value(), test);
}

}  // namespace

Comparison compare(const Samples& before, const Samples& after) {
    return {success_change(before, after), duration_change(before, after),
            cost_change(before, after)};
}

Verdict verdict_of(const Comparison& comparison) {
    const auto helps_if = [](bool better) { return better ? Verdict::helps : Verdict::harms; };
    if (comparison.success.beyond_noise) return helps_if(comparison.success.value > 0);
    const Change& next = comparison.duration.beyond_noise ? comparison.duration : comparison.cost;
    const bool better = next.value < 0;
    // Speed does not outweigh more failures just because the runs are too few to prove those.
    const bool contradicted = (better ? -1 : 1) * comparison.success.value > least_change;
    return next.beyond_noise && !contradicted ? helps_if(better) : Verdict::within_noise;
}

}  // namespace stagesim
