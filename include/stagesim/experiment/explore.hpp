#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stagesim/experiment/execution.hpp"
#include "stagesim/scenario.hpp"

namespace stagesim {

/// The ways in which a run can go wrong, worst first. A crash of stagesim counts as `invariant`.
enum class Breakage : std::int8_t { none = -1, invariant, hang, failure, deadline, expect };
template <>
inline constexpr auto names_of<Breakage> =
    std::to_array<std::string_view>({"invariant", "hang", "failure", "deadline", "expect"});

inline constexpr std::int32_t max_explored_faults = 100;

struct ExploreOptions {
    std::int32_t max_faults = 2;
    std::vector<FaultKind> kinds = {FaultKind::kill_executor, FaultKind::kill_host,
                                    FaultKind::freeze_executor, FaultKind::lose_map_output,
                                    FaultKind::partition_network};
    /// What counts as a find. An outcome that the scenario's `expect` names never does.
    std::vector<Breakage> goals = {Breakage::invariant, Breakage::hang, Breakage::failure,
                                   Breakage::deadline, Breakage::expect};
    std::optional<Duration> deadline;
    std::optional<std::int64_t> runs;  ///< Placements to try. Default: 20,000, fewer for a big job.
    Execution execution;
};

struct Find {
    Breakage breakage = Breakage::none;
    std::string detail;
    /// Replays the find, and no fault can be removed from it. For a failure, a hang or a missed
    /// deadline its `expect` states just that.
    Scenario scenario;
    std::int32_t added = 0;  ///< This many of its faults, the last, come from the search.
};

/// What was tried with one number of added faults.
struct Coverage {
    std::int32_t faults = 0;
    std::int64_t enumerated = 0;
    std::int64_t sampled = 0;
    bool exhaustive = false;  ///< Every placement was enumerated, and none broke the job.
};

/// How many of the tried placements drove the run down each path of recovery.
struct Reach {
    std::int64_t task_failure = 0;
    std::int64_t executor_loss = 0;
    std::int64_t fetch_failure = 0;
    std::int64_t stage_retry = 0;
};

struct Exploration {
    std::optional<Find> find;
    std::vector<FaultKind> kinds;
    std::vector<Coverage> coverage;  ///< For 1 fault, 2 faults, ...
    Reach reach;
    std::int64_t runs = 0;  ///< All that were enumerated or sampled.
    /// Those of them that a limit of stagesim's own ended, so that their outcome is unknown.
    std::int64_t stopped = 0;
};

/// Adds faults to the scenario, at its seed, until it breaks or the budget is spent.
Exploration explore(const Scenario& scenario, const ExploreOptions& options = {});

std::string to_text(const Exploration& exploration);
std::string to_json(const Exploration& exploration);

}  // namespace stagesim
