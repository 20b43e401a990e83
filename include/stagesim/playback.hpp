#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "stagesim/files.hpp"
#include "stagesim/simulation.hpp"

namespace stagesim {

/// The events of one run, simulated afresh or read from a trace, as often as they are wanted.
class Playback {
public:
    static Playback of_scenario(Scenario scenario);
    /// Reads the recorded events; it does not simulate them again.
    static Playback of_trace(const std::filesystem::path& path);
    /// A file that cannot be opened again is copied to a temporary one.
    static Playback of_trace(InputFile file);

    [[nodiscard]] const Scenario& scenario() const;
    /// Shows the run to the observers. Throws Error for a damaged trace.
    RunResult play(const std::vector<Observer*>& observers) const;

private:
    struct Source;
    std::shared_ptr<const Source> source_;
};

}  // namespace stagesim
