#include <fmt/core.h>
#include <xxhash.h>

#include "eventlog/export/log_writer.hpp"
#include "stagesim/document.hpp"
#include "stagesim/view.hpp"

namespace stagesim {
namespace {

/// The same for the same scenario and seed, so that exporting again replaces the application.
std::string application_id(const Scenario& scenario) {
    const std::string json = to_json(scenario, JsonStyle::resolved);
    return "stagesim-" + format_fingerprint(XXH3_64bits(json.data(), json.size()));
}

}  // namespace

void write_event_log(const Playback& playback, Sink& sink) {
    const Scenario& scenario = playback.scenario();
    view::TimelineBuilder builder(scenario);
    eventlog::LogWriter writer(sink, scenario, application_id(scenario), builder);
    playback.play({&builder, &writer});
}

WrittenView write_event_log(const Playback& playback, const std::filesystem::path& path) {
    if (!path.empty() && !path.has_filename()) std::filesystem::create_directories(path);
    const bool in_folder = path != "-" && std::filesystem::is_directory(path);

    WrittenView written{in_folder ? path / application_id(playback.scenario()) : path};
    OutputFile file(written.path);
    write_event_log(playback, file);
    file.commit();

    if (written.path.has_extension()) {
        written.caveats.push_back(
            fmt::format("The History Server takes \"{}\" for a codec, and will not read this file "
                        "under that name. Give a name without a dot, or a folder.",
                        path.extension().string()));
    }
    return written;
}

}  // namespace stagesim
