#include <fmt/core.h>

#include "eventlog/infer/inference.hpp"
#include "eventlog/read/reader.hpp"
#include "stagesim/eventlog.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

template <class ListFiles>
ImportedLog import_files(const std::filesystem::path& path, ListFiles list_files,
                         const ImportOptions& options) {
    try {
        return eventlog::infer_scenario(eventlog::read_application(list_files()), options);
    } catch (const Error& error) {
        const std::string name = path == "-" ? "standard input" : printable(path.string());
        throw Error(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace

ImportedLog import_event_log(const std::filesystem::path& path, const ImportOptions& options) {
    std::error_code absent;
    if (path == "-" || !std::filesystem::is_directory(path, absent)) {
        return import_event_log(InputFile(path), options);
    }
    return import_files(
        path, [&] { return eventlog::list_folder(path); }, options);
}

ImportedLog import_event_log(InputFile file, const ImportOptions& options) {
    const std::filesystem::path path = file.path();
    return import_files(
        path, [&] { return eventlog::unpack(std::move(file)); }, options);
}

bool is_event_log(InputFile& file) {
    try {
        return eventlog::begins_as_log(eventlog::source_of(file.peek_raw()));
    } catch (const Error&) {
        return true;  // A corrupt first block: the importer names the codec and the cause.
    }
}

}  // namespace stagesim
