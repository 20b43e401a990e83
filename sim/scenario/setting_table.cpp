#include "scenario/setting_table.hpp"

#include <array>
#include <unordered_map>

#include "scenario/limits.hpp"

namespace stagesim {
namespace {

using namespace std::chrono_literals;

#define KEY(name, path) \
    .key = "spark." name, .member = [](SettingValues& all) { return Setting::Member{&all.path}; }

constexpr auto table = std::to_array<Setting>({
    {KEY("task.cpus", task_cpus), .min = 1, .max = limits::cores},
    {KEY("task.maxFailures", task_max_failures), .min = 1},
    {KEY("stage.maxConsecutiveAttempts", stage_max_consecutive_attempts)},
    {KEY("stage.maxAttempts", stage_max_attempts)},
    {KEY("executor.cores", executor_cores), .min = 1, .max = limits::cores},
    {KEY("executor.instances", executor_instances), .max = limits::executors},
    {KEY("deploy.maxExecutorRetries", max_executor_retries), .min = INT32_MIN},
    {KEY("scheduler.mode", scheduler_mode)},
    {KEY("scheduler.revive.interval", revive_interval), .unit = 1ms, .min = 1},

    {KEY("speculation", speculation.enabled)},
    {KEY("speculation.interval", speculation.interval), .unit = 1ms, .min = 1},
    {KEY("speculation.quantile", speculation.quantile), .max = limits::factor},
    {KEY("speculation.multiplier", speculation.multiplier), .max = limits::factor},
    {KEY("speculation.minTaskRuntime", speculation.min_task_runtime), .unit = 1ms},
    {KEY("speculation.task.duration.threshold", speculation.task_duration_threshold), .unit = 1ms},

    {KEY("locality.wait", locality_wait), .unit = 1ms},
    {KEY("locality.wait.process", locality.process_wait), .unit = 1ms,
     .parent = "spark.locality.wait"},
    {KEY("locality.wait.node", locality.node_wait), .unit = 1ms, .parent = "spark.locality.wait"},
    {KEY("shuffle.reduceLocality.enabled", locality.reduce_locality)},

    {KEY("excludeOnFailure.enabled", exclude_on_failure)},
    {KEY("excludeOnFailure.taskAndStage.enabled", exclusion.task_and_stage),
     .parent = "spark.excludeOnFailure.enabled"},
    {KEY("excludeOnFailure.application.enabled", exclusion.application),
     .parent = "spark.excludeOnFailure.enabled"},
    {KEY("excludeOnFailure.task.maxTaskAttemptsPerExecutor", exclusion.task_attempts_per_executor),
     .min = 1},
    {KEY("excludeOnFailure.task.maxTaskAttemptsPerNode", exclusion.task_attempts_per_node),
     .min = 1},
    {KEY("excludeOnFailure.stage.maxFailedTasksPerExecutor",
         exclusion.stage_failed_tasks_per_executor),
     .min = 1},
    {KEY("excludeOnFailure.stage.maxFailedExecutorsPerNode",
         exclusion.stage_failed_executors_per_node),
     .min = 1},
    {KEY("excludeOnFailure.application.maxFailedTasksPerExecutor",
         exclusion.application_failed_tasks_per_executor),
     .min = 1},
    {KEY("excludeOnFailure.application.maxFailedExecutorsPerNode",
         exclusion.application_failed_executors_per_node),
     .min = 1},
    {KEY("excludeOnFailure.application.fetchFailure.enabled", exclusion.on_fetch_failure)},
    {KEY("excludeOnFailure.killExcludedExecutors", exclusion.kill_excluded)},
    {KEY("scheduler.executorTaskExcludeOnFailureTime", legacy_exclusion_time), .unit = 1ms},
    {KEY("excludeOnFailure.timeout", exclusion.timeout), .unit = 1ms, .min = 1},
    {KEY("scheduler.excludeOnFailure.unschedulableTaskSetTimeout", exclusion.unschedulable_timeout),
     .unit = 1s},

    {KEY("decommission.enabled", decommission.enabled)},
    {KEY("storage.decommission.enabled", storage_decommission)},
    {KEY("storage.decommission.shuffleBlocks.enabled", shuffle_block_decommission)},
    {KEY("storage.decommission.shuffleBlocks.maxThreads", decommission.migration_threads), .min = 1,
     .max = limits::threads},
    {KEY("storage.decommission.maxReplicationFailuresPerBlock", decommission.migration_attempts)},
    {KEY("storage.decommission.replicationReattemptInterval", decommission.migration_interval),
     .unit = 1ms, .min = 1},
    {KEY("stage.ignoreDecommissionFetchFailure", decommission.ignore_fetch_failure)},
    {KEY("scheduler.maxRetainedRemovedDecommissionExecutors",
         decommission.retained_removed_executors)},
    {KEY("executor.decommission.killInterval", decommission.kill_interval), .unit = 1s},
    {KEY("executor.decommission.forceKillTimeout", decommission.force_kill_timeout), .unit = 1s},

    {KEY("network.timeout", network_timeout), .unit = 1s, .min = 1},
    {KEY("rpc.askTimeout", rpc.ask_timeout), .unit = 1s, .parent = "spark.network.timeout"},
    {KEY("executor.heartbeatInterval", rpc.heartbeat_interval), .unit = 1ms, .min = 1},
    {KEY("executor.heartbeat.maxFailures", rpc.heartbeat_max_failures)},
    {KEY("storage.blockManagerHeartbeatTimeoutMs", rpc.heartbeat_timeout), .unit = 1ms, .min = 1,
     .parent = "spark.network.timeout", .alias = "spark.storage.blockManagerSlaveTimeoutMs"},
    {KEY("network.timeoutInterval", rpc.timeout_interval), .unit = 1ms, .min = 1},
    {KEY("worker.timeout", worker_timeout_seconds), .min = 1},

    {KEY("shuffle.service.enabled", shuffle.service)},
    {KEY("shuffle.readHostLocalDisk", shuffle.read_host_local_disk)},
    {KEY("files.fetchFailure.unRegisterOutputOnHost", shuffle.unregister_output_on_host)},
    {KEY("cleaner.referenceTracking", shuffle.cleaned)},
    {KEY("cleaner.periodicGC.interval", shuffle.cleaning_interval), .unit = 1s, .min = 1},
    {KEY("shuffle.io.maxRetries", shuffle.max_retries)},
    {KEY("shuffle.io.retryWait", shuffle.retry_wait), .unit = 1s},
    {KEY("shuffle.io.connectionTimeout", shuffle.connection_timeout), .unit = 1s, .min = 1,
     .parent = "spark.network.timeout"},
    {KEY("shuffle.io.connectionCreationTimeout", shuffle.connection_creation_timeout), .unit = 1s,
     .min = 1, .parent = "spark.shuffle.io.connectionTimeout"},
    {KEY("shuffle.mapOutput.dispatcher.numThreads", shuffle.dispatcher_threads), .min = 1,
     .max = limits::threads},
    {KEY("shuffle.minNumPartitionsToHighlyCompress", shuffle.min_partitions_to_highly_compress),
     .min = 1},
    {KEY("shuffle.mapOutput.minSizeForBroadcast", shuffle.min_size_for_broadcast)},

    {KEY("dynamicAllocation.enabled", allocation.enabled)},
    {KEY("dynamicAllocation.minExecutors", allocation.min_executors), .max = limits::executors},
    {KEY("dynamicAllocation.initialExecutors", allocation.initial_executors),
     .max = limits::executors, .parent = "spark.dynamicAllocation.minExecutors"},
    {KEY("dynamicAllocation.maxExecutors", allocation.max_executors)},
    {KEY("dynamicAllocation.executorAllocationRatio", allocation.ratio), .max = 1},
    {KEY("dynamicAllocation.schedulerBacklogTimeout", allocation.backlog_timeout), .unit = 1s,
     .min = 1},
    {KEY("dynamicAllocation.sustainedSchedulerBacklogTimeout",
         allocation.sustained_backlog_timeout),
     .unit = 1s, .min = 1, .parent = "spark.dynamicAllocation.schedulerBacklogTimeout"},
    {KEY("dynamicAllocation.executorIdleTimeout", allocation.idle_timeout), .unit = 1s},
    {KEY("dynamicAllocation.shuffleTracking.enabled", allocation.shuffle_tracking)},
    {KEY("dynamicAllocation.shuffleTracking.timeout", allocation.shuffle_tracking_timeout),
     .unit = 1ms},
});

#undef KEY

}  // namespace

std::span<const Setting> setting_table() {
    return table;
}

const Setting* find_setting(std::string_view key) {
    static const auto by_key = [] {
        std::unordered_map<std::string_view, const Setting*> index;
        for (const Setting& setting : table) {
            index[setting.key] = &setting;
            if (!setting.alias.empty()) index[setting.alias] = &setting;
        }
        return index;
    }();
    const auto found = by_key.find(key);
    return found == by_key.end() ? nullptr : found->second;
}

}  // namespace stagesim
