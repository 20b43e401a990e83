#include "experiment/figures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace stagesim {
namespace {

/// Enough to show this many significant digits of a share, as a percentage, and at least one.
int decimals_for(double share, int digits) {
    if (share <= 0) return 1;
    return std::max(digits - 1 - static_cast<int>(std::floor(std::log10(100 * share))), 1);
}

std::string percent(double share, int decimals) {
    return fmt::format("{:.{}f}", 100 * share, share == 0 || share == 1 ? 0 : decimals);
}

}  // namespace

std::string format_share(double share) {
    return percent(share, decimals_for(std::min(share, 1 - share), 1)) + '%';
}

std::string format_rate(const Rate& rate) {
    const int decimals = decimals_for(rate.high - rate.low, 2);
    return fmt::format("{}% ({}-{})", percent(rate.value, decimals), percent(rate.low, decimals),
                       percent(rate.high, decimals));
}

std::string format_gain(const Estimate<double>& gain) {
    return fmt::format("{1:+.{0}f} ({2:+.{0}f} to {3:+.{0}f})",
                       decimals_for(gain.high - gain.low, 2), 100 * gain.value, 100 * gain.low,
                       100 * gain.high);
}

std::string format_amount(double amount) {
    if (amount == 0 || !std::isfinite(amount)) return fmt::format("{}", amount);
    const int decimals = 3 - static_cast<int>(std::floor(std::log10(amount)));
    return fmt::format("{:.{}f}", amount, std::max(decimals, 0));
}

std::string format_count(std::int64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace stagesim
