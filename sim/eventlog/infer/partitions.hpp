#pragma once

#include "eventlog/infer/history.hpp"

namespace stagesim::eventlog {

/// Gives each task its partition. A later attempt numbers only the partitions that it runs.
void resolve_partitions(InferredStage& node, const std::vector<LoggedExecutor>& executors);

/// Cuts a node down to the partitions that succeeded, which may be none.
void keep_finished_partitions(InferredStage& node);

}  // namespace stagesim::eventlog
