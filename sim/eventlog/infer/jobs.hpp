#pragma once

#include "eventlog/infer/history.hpp"

namespace stagesim::eventlog {

/// One for each of the history's jobs, in the same order. Only the first has a fixed time: the
/// others follow the jobs that the application must have been waiting for.
std::vector<JobSpec> infer_jobs(const History& history);

/// The pools that the jobs name, for FAIR scheduling. A log has no pool's settings, but shows
/// whether its jobs overtook each other.
std::vector<PoolSpec> infer_pools(const History& history, Notes& notes);

}  // namespace stagesim::eventlog
