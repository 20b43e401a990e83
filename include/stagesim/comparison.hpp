#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stagesim/files.hpp"
#include "stagesim/simulation.hpp"

// What `stagesim verify` and `stagesim diff` do.
namespace stagesim {

struct CompareOptions {
    /// Globs such as "stage_*". If there are any, other events and all causes are left out. One
    /// that matches no event throws Error.
    std::vector<std::string> events;
    bool ignore_times = false;
};

struct TracedEvent {
    Record record;
    std::int64_t line = 0;  ///< In its trace, or where a trace would have it.
    std::string json;
    std::string words;
};

/// Where two runs first part. The left one is the recorded trace, or the first of two.
struct Difference {
    std::vector<TracedEvent>
        before;  ///< The last that agree: as on the right, at the left's lines.
    std::optional<TracedEvent> left;  ///< Unset if that run has no more events.
    std::optional<TracedEvent> right;
    std::vector<std::string> fields;  ///< Those that differ, if the events are of one type.
};

struct VerifyOptions {
    CompareOptions compare;
    /// Given the recorded scenario, returns the one to run in its place.
    std::function<Scenario(const Scenario&)> scenario;
    /// Records the trace anew if it differs in any way, unless it is damaged, or an `expect` or an
    /// invariant fails.
    bool update = false;
};

struct Verification {
    std::filesystem::path trace;
    std::string error;        ///< Why the trace could not be verified. The rest is then unset.
    std::int64_t events = 0;  ///< How many agreed.
    std::optional<Difference> difference;
    std::vector<Violation> violations;
    std::vector<std::string> unmet_expectations;
    bool updated = false;
    std::string written_by;
    std::uint64_t recorded_seed = 0;
    std::uint64_t seed = 0;

    [[nodiscard]] bool passed() const {
        return error.empty() && violations.empty() && unmet_expectations.empty() &&
               (updated || !difference);
    }
};

/// Reruns a trace, with its `expect` and the invariants, and compares the events. Throws Error
/// only for bad options: a damaged trace is a result, so that it does not hide the next one's.
Verification verify(const std::filesystem::path& trace, const VerifyOptions& options = {});

/// The traces in a folder and below it, sorted; or the path itself, if it is no folder.
std::vector<std::filesystem::path> find_traces(const std::filesystem::path& path);

std::string to_text(const Verification& verification, Palette palette = {});
std::string to_json(const std::vector<Verification>& verifications);

/// What the attempts of one stage came to in one run.
struct StageTotals {
    std::int64_t attempts = 0;
    std::int64_t tasks_launched = 0;
    std::int64_t tasks_failed = 0;
    Duration running{};  ///< Summed over the attempts that ended.
    std::optional<Instant> ended;
    bool operator==(const StageTotals&) const = default;
};

struct StageChange {
    std::string stage;
    StageTotals left;
    StageTotals right;
};

struct DiffSide {
    std::filesystem::path trace;
    Scenario scenario;
    Summary summary;
    std::string inconsistency;  ///< If its events contradict each other; it then has no summary.
};

struct TraceDiff {
    DiffSide left;
    DiffSide right;
    std::int64_t events = 0;  ///< How many agreed.
    std::optional<Difference> difference;
    std::vector<StageChange> stages;  ///< Those that changed, matched by name.
};

/// Throws Error for a damaged trace.
TraceDiff diff(InputFile left_file, InputFile right_file, const CompareOptions& options = {});

std::string to_text(const TraceDiff& diff, Palette palette = {});
std::string to_json(const TraceDiff& diff);

}  // namespace stagesim
