#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/model.hpp"

namespace stagesim {

/// How much a run has done so far. Each figure only rises.
struct Effort {
    std::int64_t steps = 0;
    std::int64_t attempts = 0;  ///< The most of any one task or stage.
    std::int64_t idle_decommissions = 0;
    std::int64_t progress = 0;  ///< Partitions done for the first time, and jobs that are over.
};

/// Ends a run that goes in circles, as Spark can for ever. Only the work since the run last got
/// anywhere counts, so one that is slow but gets on is never stopped.
class Limits {
public:
    explicit Limits(const Model& model);

    /// Names the limit that has been reached, if one has, and the circle if it is a known one.
    std::optional<std::string> check(const Effort& effort);

private:
    std::int64_t most_steps_;
    std::int64_t most_attempts_;
    Effort at_last_progress_;
};

}  // namespace stagesim
