#pragma once

#include <cstdint>
#include <optional>

#include "stagesim/simulation.hpp"

namespace stagesim {

enum class Hash : std::uint64_t {};

/// All that is kept of one run. Statistics are made from rows alone, and a CSV holds each value
/// exactly, so rows that are read back give the same statistics as fresh ones.
struct RunRow {
    std::uint64_t seed = 0;
    Outcome outcome = Outcome::none;
    Duration duration{};
    Hash fingerprint{};
    Reason reason = Reason::none;  ///< Of the first failed job.
    std::int64_t faults_fired = 0;
    std::int64_t tasks_launched = 0;
    std::int64_t tasks_failed = 0;
    std::int64_t stage_attempts = 0;
    std::int64_t fetch_failures = 0;
    std::int64_t executors_lost = 0;
    double core_hours = 0;
    std::optional<double> cost;
    Duration task_time{};
    Duration wasted_time{};

    // Its place, by which any set of CSVs can be checked to be one whole sweep.
    std::int64_t number = 0;  ///< From 1 to `total`.
    std::int64_t total = 0;
    Hash sweep{};

    [[nodiscard]] bool succeeded_within(std::optional<Duration> deadline) const {
        return outcome == Outcome::succeeded && (!deadline || duration <= *deadline);
    }
    bool operator==(const RunRow&) const = default;
};

/// Runs the scenario once. The row's place is left for the caller to fill in.
RunRow run_row(const Simulator& simulator, std::uint64_t seed);
RunRow row_of(const RunResult& result, const Scenario& scenario, std::uint64_t seed);

/// Throws Error unless `runs` is from 1 to `limit`.
void check_runs(std::int64_t runs, std::int64_t limit);

/// The number of runs that simulates about `tasks` tasks, kept from `least` to `most`.
std::int64_t affordable_runs(const Scenario& scenario, std::int64_t tasks, std::int64_t least,
                             std::int64_t most);

}  // namespace stagesim
