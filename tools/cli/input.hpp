#pragma once

#include <array>
#include <filesystem>

#include "command.hpp"
#include "stagesim/document.hpp"
#include "stagesim/playback.hpp"

// From a path on the command line to a scenario or a run. Files are told apart by content.
namespace stagesim::cli {

inline constexpr std::array scenario_options{
    Option{.name = "seed", .value = "N", .help = "Use this seed"},
    Option{.name = "set",
           .value = "KEY=VALUE",
           .help = "Set a scenario key, such as cluster.replace_after=30s",
           .repeats = true},
    Option{.name = "fault", .value = "JSON", .help = "Add a fault", .repeats = true},
    Option{.name = "conf", .value = "KEY=VALUE", .help = "Set a spark.* key", .repeats = true},
    Option{.name = "patch",
           .value = "FILE",
           .help = "Apply a JSON merge patch, before the other changes",
           .repeats = true,
           .is_input = true},
    Option{.name = "properties-file",
           .value = "FILE",
           .help = "Read spark.* keys from a spark-defaults.conf",
           .is_input = true},
    Option{.name = "num-executors", .value = "N", .help = "Start with this many executors"},
    Option{.name = "executor-cores", .value = "N", .help = "Give each executor this many cores"},
};

/// Whether any of the scenario options is given.
bool changes_scenario(const Arguments& arguments);

/// The scenario in a scenario file, in a trace's header, or imported from an event log.
ScenarioDocument read_document(const std::filesystem::path& path);

/// Applies the scenario options, with `last_patch` as if it were one more --patch.
void apply_changes(ScenarioDocument& document, const Arguments& arguments,
                   const std::filesystem::path& last_patch = {});

/// Lists on standard error the `spark.*` keys that have no effect, each once in a process.
void note_unmodelled_settings(const Scenario& scenario);

/// The changed document's scenario, without its `expect` if the command line changes anything.
Scenario resolve(ScenarioDocument document, const Arguments& arguments);

/// The first operand, with the scenario options applied. It is known to resolve.
ScenarioDocument load_document(const Arguments& arguments);

/// The first operand, resolved as above.
Scenario load_scenario(const Arguments& arguments);

/// The run that the first operand records or describes. A trace is simulated afresh only if the
/// command line changes its scenario.
Playback load_playback(const Arguments& arguments);

}  // namespace stagesim::cli
