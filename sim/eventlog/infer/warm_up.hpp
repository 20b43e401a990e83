#pragma once

#include "eventlog/infer/slots.hpp"

namespace stagesim::eventlog {

/// What an executor pays once, and so does not belong to the partitions that happened to come
/// first.
struct WarmUps {
    std::vector<LogMillis> of_node;
    std::vector<std::optional<LogMillis>> of_executor;  ///< Unset where the log gives no estimate.
    LogMillis of_new_executor = 0;
};

/// Estimates the warm-ups, and takes from each task's `work` what it will wait for them.
WarmUps separate_warm_ups(const History& history, const Placements& placements);

}  // namespace stagesim::eventlog
