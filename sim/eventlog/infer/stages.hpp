#pragma once

#include "eventlog/infer/warm_up.hpp"

namespace stagesim::eventlog {

/// One for each node, in the same order.
std::vector<StageSpec> infer_stages(const History& history, const WarmUps& warm_ups, Notes& notes);

/// A task that was stopped is taken to have been halfway through.
inline constexpr LogMillis interrupted_task_factor = 2;

/// When a node that ran could first have been submitted, which is when the simulator submits it.
LogMillis ready_at(const History& history, const InferredStage& node);

/// A partition's duration in a stage from infer_stages().
LogMillis duration_in(const StageSpec& stage, std::int32_t partition);

}  // namespace stagesim::eventlog
