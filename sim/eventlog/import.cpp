#include <fmt/core.h>

#include "eventlog/infer/inference.hpp"
#include "eventlog/read/finder.hpp"
#include "eventlog/read/reader.hpp"
#include "io/read/archive.hpp"
#include "stagesim/eventlog.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

ImportedLog infer(eventlog::Application application, const std::filesystem::path& path,
                  const ImportOptions& options) {
    try {
        return eventlog::infer_scenario(std::move(application), options);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", name_of_input(path), error.what()));
    }
}

}  // namespace

ImportedLog import_event_log(const std::filesystem::path& path, const ImportOptions& options) {
    std::error_code absent;
    if (path == "-" || !std::filesystem::is_directory(path, absent)) {
        return import_event_log(InputFile(path), options);
    }
    return infer(eventlog::read_folder(path, options.attempt), path, options);
}

ImportedLog import_event_log(InputFile file, const ImportOptions& options) {
    return infer(eventlog::read_log_file(file, options.attempt), file.path(), options);
}

bool is_event_log(InputFile& file) {
    return is_archive(file.source()) || !eventlog::why_no_log(file.source());
}

}  // namespace stagesim
