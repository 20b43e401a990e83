#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stagesim/experiment/sweep_result.hpp"
#include "stagesim/playback.hpp"
#include "stagesim/sink.hpp"
#include "stagesim/terminal.hpp"

// A run for people and for other tools. Every view is computed from the events, so a scenario and
// its trace give the same bytes. Each throws Error for a damaged trace or an unwritable path.
namespace stagesim {

struct ExplainOptions {
    std::optional<std::string> stage;  ///< Only what concerns the stage of this name.
    std::optional<Instant> from;
    std::optional<Instant> to;
    bool everything = false;  ///< Never summarise, however long the story.
};

struct Step {
    enum class Kind : std::uint8_t {
        routine,
        milestone,  ///< A job or a stage begins or ends.
        trouble,
        recovery,  ///< Work is done again.
    };

    Instant t;
    EventId event = EventId::none;  ///< The last of those that it tells.
    Kind kind = Kind::routine;
    std::string text;
    std::string state;   ///< The driver's structure that it changed, as it is afterwards.
    std::string lesson;  ///< A rule of the protocol, told the first time that it matters.
};

/// A line of the ending: an event that led to the outcome, or a leg of the critical path.
struct Remark {
    Instant t;
    std::string text;
    Duration lasts{};
};

/// Stage names are as given in all of its text.
struct Explanation {
    std::string title;
    std::vector<Step> steps;
    std::string left_out;  ///< What a summary passes over. Empty if the story is whole.
    Outcome outcome = Outcome::none;
    std::string verdict;
    std::vector<Remark> causes;         ///< Of a failure, a hang or a stop, earliest first.
    std::vector<Remark> critical_path;  ///< Its longest legs.
    std::size_t critical_path_legs = 0;
};

/// Tells the run step by step. Throws Error for an unknown stage, or if `from` is after `to`.
Explanation explain(const Playback& playback, const ExplainOptions& options = {});
/// Safe for a terminal, whatever the stages are called.
std::string to_text(const Explanation& explanation, Palette palette = {});
std::string to_json(const Explanation& explanation);

/// What a reader of a view should know, such as detail that a large run had to give up.
using Caveats = std::vector<std::string>;

/// One HTML page that needs no other file and no network.
Caveats write_report(const Playback& playback, Sink& sink);

/// A page like it, of failure rate and duration against each key that a sweep varied.
void write_sweep_report(const SweepResult& result, Sink& sink);

/// The trace-event JSON that ui.perfetto.dev opens, with a flow for each message.
Caveats write_perfetto(const Playback& playback, Sink& sink);

/// The stage graph for Graphviz, with what became of each stage.
void write_dot(const Playback& playback, Sink& sink);

/// An event log for Spark's History Server.
void write_event_log(const Playback& playback, Sink& sink);

// The same, each to a file that is replaced whole or not at all.

struct WrittenView {
    std::filesystem::path path;
    Caveats caveats;
};

std::string to_json(const WrittenView& written);

WrittenView write_report(const Playback& playback, const std::filesystem::path& path);
void write_sweep_report(const SweepResult& result, const std::filesystem::path& path);
WrittenView write_perfetto(const Playback& playback, const std::filesystem::path& path);
WrittenView write_dot(const Playback& playback, const std::filesystem::path& path);
/// If `path` is a folder or ends in a slash, the log goes inside, named after its application id.
WrittenView write_event_log(const Playback& playback, const std::filesystem::path& path);

}  // namespace stagesim
