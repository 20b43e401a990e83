#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "stagesim/experiment/execution.hpp"
#include "stagesim/experiment/grid.hpp"
#include "stagesim/experiment/sweep_result.hpp"

namespace stagesim {

/// Every `count`th row of a sweep, starting at row `index`.
struct Shard {
    std::int64_t index = 1;  ///< From 1 to `count`.
    std::int64_t count = 1;
};

/// Reads "I/N". "0/N" is another name for "N/N", so shards can be counted from 0 or from 1.
Shard parse_shard(std::string_view text);

inline constexpr std::int64_t max_runs = 1'000'000'000'000;

struct SweepOptions {
    std::int64_t runs = 1000;  ///< At each point. Seeds count up from the first point's.
    std::optional<Duration> deadline;
    Shard shard;
    /// Gets a row per run. Until the sweep is complete, the rows are kept at journal_path(csv).
    std::filesystem::path csv;
    bool resume = false;  ///< Keep the rows that the journal, or else `csv`, already has.
    Execution execution;
    std::vector<Requirement> requirements;  ///< Each point is held to them.
};

/// Throws Error if the journal holds anything but rows of this very sweep.
SweepResult sweep(const Grid& grid, const SweepOptions& options = {});

/// Empty if `csv` is a stream, such as "-", which cannot be resumed.
std::filesystem::path journal_path(const std::filesystem::path& csv);

struct MergeOptions {
    std::optional<Duration> deadline;
    std::filesystem::path csv;
    std::vector<Requirement> requirements;
};

/// The result and the CSV that the whole sweep would have given, from its shards' CSVs in any
/// order. Throws Error if a row is missing, is repeated, was moved to another point or comes from
/// another sweep.
SweepResult merge_shards(const std::vector<std::filesystem::path>& shards,
                         const MergeOptions& options = {});

}  // namespace stagesim
