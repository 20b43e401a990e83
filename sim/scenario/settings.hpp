#pragma once

#include <cstdint>
#include <optional>

#include "stagesim/scenario.hpp"

namespace stagesim {

// The `spark.*` settings that are modelled, with Spark 4.1.2's defaults. Keys are given without
// "spark.". A setting that defaults to another has been resolved.

struct SpeculationSettings {
    bool enabled = false;
    Duration interval = std::chrono::milliseconds(100);
    double quantile = 0.9;
    double multiplier = 3;
    Duration min_task_runtime = std::chrono::milliseconds(100);
    std::optional<Duration> task_duration_threshold;
};

struct LocalitySettings {
    Duration process_wait = std::chrono::seconds(3);
    Duration node_wait = std::chrono::seconds(3);
    bool reduce_locality = true;  ///< shuffle.reduceLocality.enabled
};

/// excludeOnFailure.*
struct ExclusionSettings {
    bool task_and_stage = false;
    bool application = false;
    std::int32_t task_attempts_per_executor = 1;
    std::int32_t task_attempts_per_node = 2;
    std::int32_t stage_failed_tasks_per_executor = 2;
    std::int32_t stage_failed_executors_per_node = 2;
    std::int32_t application_failed_tasks_per_executor = 2;
    std::int32_t application_failed_executors_per_node = 2;
    bool on_fetch_failure = false;
    bool kill_excluded = false;
    Duration timeout = std::chrono::hours(1);
    /// scheduler.excludeOnFailure.unschedulableTaskSetTimeout
    Duration unschedulable_timeout = std::chrono::seconds(120);
};

struct DecommissionSettings {
    bool enabled = false;
    /// storage.decommission.enabled and its shuffleBlocks.enabled
    bool migrate_shuffle_blocks = false;
    std::int32_t migration_threads = 8;
    std::int32_t migration_attempts = 3;
    Duration migration_interval = std::chrono::seconds(30);
    bool ignore_fetch_failure = true;  ///< stage.ignoreDecommissionFetchFailure
    std::int32_t retained_removed_executors = 0;
    std::optional<Duration> kill_interval;
    std::optional<Duration> force_kill_timeout;
};

struct RpcSettings {
    Duration ask_timeout = std::chrono::seconds(120);
    Duration heartbeat_interval = std::chrono::seconds(10);
    std::int32_t heartbeat_max_failures = 60;
    Duration heartbeat_timeout = std::chrono::seconds(120);  ///< storage.blockManagerHeartbeat...
    Duration timeout_interval = std::chrono::seconds(60);    ///< network.timeoutInterval
    Duration worker_timeout = std::chrono::seconds(60);
};

struct ShuffleSettings {
    bool service = false;
    bool read_host_local_disk = true;
    bool unregister_output_on_host = false;  ///< files.fetchFailure.unRegisterOutputOnHost
    std::int32_t max_retries = 3;
    Duration retry_wait = std::chrono::seconds(5);
    Duration connection_timeout = std::chrono::seconds(120);
    Duration connection_creation_timeout = std::chrono::seconds(120);
    std::int32_t dispatcher_threads = 8;
    std::int32_t min_partitions_to_highly_compress = 2000;
    std::int64_t min_size_for_broadcast = 512 << 10;
    bool cleaned = true;                                    ///< cleaner.referenceTracking
    Duration cleaning_interval = std::chrono::minutes(30);  ///< cleaner.periodicGC.interval
};

/// dynamicAllocation.*
struct AllocationSettings {
    bool enabled = false;
    std::int32_t min_executors = 0;
    std::int32_t initial_executors = 0;
    std::int32_t max_executors = INT32_MAX;
    double ratio = 1;
    Duration backlog_timeout = std::chrono::seconds(1);
    Duration sustained_backlog_timeout = std::chrono::seconds(1);
    Duration idle_timeout = std::chrono::seconds(60);
    bool shuffle_tracking = true;
    std::optional<Duration> shuffle_tracking_timeout;
};

/// Times longer than `max_duration` are cut to it, so that sums of them cannot overflow.
struct Settings {
    std::int32_t task_cpus = 1;
    std::int32_t task_max_failures = 4;
    std::int32_t stage_max_consecutive_attempts = 4;
    std::int32_t stage_max_attempts = INT32_MAX;
    std::optional<std::int32_t> executor_cores;
    std::optional<std::int32_t> executor_instances;
    std::int32_t max_executor_retries = 10;  ///< deploy.maxExecutorRetries; negative: no limit.
    SchedulingMode scheduler_mode = SchedulingMode::fifo;
    Duration revive_interval = std::chrono::seconds(1);
    SpeculationSettings speculation;
    LocalitySettings locality;
    ExclusionSettings exclusion;
    DecommissionSettings decommission;
    RpcSettings rpc;
    ShuffleSettings shuffle;
    AllocationSettings allocation;
};

/// Throws Error, naming the key, for a value or a combination that Spark would refuse. Periods
/// (heartbeats, sweeps, revives, speculation checks, migration scans) must be positive.
Settings read_settings(const Conf& conf);

/// The key as Spark has spelt it since 3.1, when "blacklist" became "excludeOnFailure". Spark 4
/// ignores the old names.
std::string current_setting_name(std::string_view key);

}  // namespace stagesim
