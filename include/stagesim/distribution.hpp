#pragma once

#include <variant>
#include <vector>

#include "stagesim/time.hpp"

namespace stagesim {

using PerPartition = std::vector<Duration>;

struct Uniform {
    Duration low{};
    Duration high{};
    bool operator==(const Uniform&) const = default;
};

struct Exponential {
    Duration mean{};
    bool operator==(const Exponential&) const = default;
};

/// Draws below zero count as zero.
struct Normal {
    Duration mean{};
    Duration stddev{};
    bool operator==(const Normal&) const = default;
};

struct LogNormal {
    Duration median{};
    double sigma = 0;  ///< At most 10.
    bool operator==(const LogNormal&) const = default;
};

using Distribution = std::variant<Duration, PerPartition, Uniform, Exponential, Normal, LogNormal>;

}  // namespace stagesim
