#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stagesim/files.hpp"
#include "stagesim/scenario.hpp"
#include "stagesim/summary.hpp"
#include "stagesim/terminal.hpp"

// Spark event logs as scenarios. docs/import.md gives the rules.
namespace stagesim {

struct ImportOptions {
    /// Leaves out the recorded failures, and the executors that replaced lost ones.
    bool without_faults = false;
    /// Which of an application's attempts to take from a folder or an archive. Default: the last.
    std::optional<std::int32_t> attempt;
};

/// What the log says happened, to set beside a replay.
struct RecordedRun {
    std::string spark_version;  ///< Empty if the log does not say.
    bool complete = false;      ///< It has the application's start and end, and is not torn.
    Outcome outcome = Outcome::none;
    Duration duration{};  ///< From the first job's submission to the last job's end.
    std::int64_t jobs = 0;
    std::int64_t tasks_succeeded = 0;
    std::int64_t tasks_failed = 0;
    std::int64_t tasks_killed = 0;
    std::int64_t tasks_resubmitted = 0;
};

/// A reason to trust the scenario less.
struct ImportNote {
    enum class Kind : std::uint8_t { incomplete, filled_in, skipped, not_modelled, assumed };
    Kind kind = Kind::assumed;
    std::string text;  ///< One clause, safe for a terminal.
};

/// With its kind: "filled in: 3 tasks without metrics".
std::string to_text(const ImportNote& note);

struct ImportedLog {
    Scenario scenario;  ///< Valid.
    ImportOptions options;
    RecordedRun recorded;
    std::vector<ImportNote> notes;  ///< In order of kind.
};

/// Reads a file, a folder, an archive, or standard input for "-". Throws Error, naming the path and
/// the cause, for anything that is no log of an application with a job, or is damaged before its
/// end.
ImportedLog import_event_log(const std::filesystem::path& path, const ImportOptions& options = {});
ImportedLog import_event_log(InputFile file, const ImportOptions& options = {});

/// Whether the file is an archive, or begins as an event log does. It stays unread.
bool is_event_log(InputFile& file);

/// A simulated run to set beside the recorded one.
struct Replay {
    Summary summary;
    /// The run of the scenario with the user's changes, if there are any.
    std::optional<Summary> changed;
};

/// The recorded and the simulated run side by side, and the notes.
std::string to_text(const ImportedLog& log, const Replay& replay, Palette palette = {});
std::string to_json(const ImportedLog& log, const Replay& replay);

}  // namespace stagesim
