#pragma once

#include "eventlog/infer/history.hpp"

namespace stagesim::eventlog {

/// What `spark.master` says.
struct Master {
    bool one_host = false;          ///< local or local-cluster.
    std::int32_t threads = 0;       ///< N of local[N]; 0 if it is not stated.
    std::int32_t max_failures = 0;  ///< In place of spark.task.maxFailures; 0 unless local.
};

Master master_of(const Application& application);

/// The modelled settings of the log, and those defaults of its Spark version that differ from the
/// simulator's. read_settings() accepts the result.
Conf infer_conf(const Application& application, const History& history, Notes& notes);

}  // namespace stagesim::eventlog
