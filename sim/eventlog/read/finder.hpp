#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "eventlog/application.hpp"
#include "stagesim/files.hpp"

// From what a user passes to the one log in it. Of several attempts of an application that is
// `attempt`, or else the last. Both throw Error, naming the input, if there is no one such log.
namespace stagesim::eventlog {

/// The log in a folder or anywhere below it, archives included.
Application read_folder(const std::filesystem::path& folder, std::optional<std::int32_t> attempt);

/// The file itself, or the log in it if it is an archive.
Application read_log_file(InputFile& file, std::optional<std::int32_t> attempt);

}  // namespace stagesim::eventlog
