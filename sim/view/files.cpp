#include "stagesim/files.hpp"

#include "stagesim/view.hpp"

// Each opens its file first, so that a bad path is refused before the run is played.
namespace stagesim {

WrittenView write_report(const Playback& playback, const std::filesystem::path& path) {
    OutputFile file(path);
    WrittenView written{path, write_report(playback, file)};
    file.commit();
    return written;
}

void write_sweep_report(const SweepResult& result, const std::filesystem::path& path) {
    OutputFile file(path);
    write_sweep_report(result, file);
    file.commit();
}

WrittenView write_perfetto(const Playback& playback, const std::filesystem::path& path) {
    OutputFile file(path);
    WrittenView written{path, write_perfetto(playback, file)};
    file.commit();
    return written;
}

WrittenView write_dot(const Playback& playback, const std::filesystem::path& path) {
    OutputFile file(path);
    write_dot(playback, file);
    file.commit();
    return {path};
}

}  // namespace stagesim
