#pragma once

#include <string_view>

// The protocol's rules, each told once, under the first step that shows it.
namespace stagesim::view::lesson {

inline constexpr std::string_view map_statuses =
    "MapOutputTrackerMaster keeps an array of mapStatuses for each shuffle. A slot will name the "
    "executor that holds that partition's output.";
inline constexpr std::string_view submission =
    "The DAG scheduler starts from the job's last stage, and submits its missing parents first, "
    "depth first.";
inline constexpr std::string_view waiting =
    "A stage cannot start while a parent's mapStatuses has a gap.";
inline constexpr std::string_view waiting_again =
    "It still lacks a parent, so it goes straight back in.";
inline constexpr std::string_view launch =
    "Each is a LaunchTask message to an executor with a free core. The others wait for one.";
inline constexpr std::string_view registration =
    "Its StatusUpdate(FINISHED) frees a core, which is offered at once; then the slot is filled.";
inline constexpr std::string_view completion =
    "numAvailableOutputs equals numPartitions, so its children are submitted again.";
inline constexpr std::string_view gaps =
    "All its tasks have ended, but outputs were lost meanwhile, so it is not done.";
inline constexpr std::string_view cache_miss =
    "A task that reads a shuffle asks its executor's MapOutputTrackerWorker where the blocks are.";
inline constexpr std::string_view tracker_queue =
    "The tracker's endpoint only queues requests. A pool of dispatcher threads serves them.";
inline constexpr std::string_view cache_fill =
    "Its tasks can now fetch and compute. Later ones need not ask, until the epoch rises.";
inline constexpr std::string_view retry =
    "A retry stays within its stage attempt, and the stage sets do not change. A partition's "
    "failures count towards spark.task.maxFailures.";
inline constexpr std::string_view speculation =
    "The first copy to succeed counts, and the other is killed.";
inline constexpr std::string_view unnoticed_exit =
    "The driver does not know yet: its map outputs stay registered, and its tasks seem to run.";
inline constexpr std::string_view lost_outputs =
    "This alone resubmits nothing. The gaps are found when the stage ends, when a child is "
    "submitted, or when a reader fails to fetch.";
inline constexpr std::string_view fetch_failure =
    "A fetch failure is never retried as a task. It ends the stage attempt, and counts towards "
    "spark.stage.maxConsecutiveAttempts.";
inline constexpr std::string_view failed_stages =
    "Reader and writer both wait here for a timer, so that a burst of failures costs one attempt.";
inline constexpr std::string_view resubmission =
    "Unlike a task retry, this is a new stage attempt with a new task set, for what is missing.";

}  // namespace stagesim::view::lesson
