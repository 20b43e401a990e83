#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/read/spool.hpp"

// What the names of a log's files say.
namespace stagesim::eventlog {

struct Part {
    std::filesystem::path name;  ///< Within the folder or archive that was given.
    Reopen open;
};

struct LogParts {
    std::vector<Part> files;  ///< In the order in which they were written.
    bool starts_midway = false;
    /// A rolling log's status file, if its name says that the application has ended.
    std::string finished_marker;
};

/// Whether it is a part of a rolling or a Databricks log, or a rolling log's status file.
bool is_of_rolled_log(const std::filesystem::path& name);

/// Hidden files, checksums, and what Windows and macOS keep beside a file.
bool is_sidecar(const std::filesystem::path& name);

/// Orders the files of one rolled log. Throws Error if a part is there twice, or is missing between
/// others.
LogParts order_parts(std::vector<Part> files);

/// YARN runs a failed application again, and each attempt writes a log.
struct Attempt {
    std::string application;
    std::int32_t number = 0;
};

/// From the name of a log's file or folder, such as "application_1700000000000_0042_2.lz4".
std::optional<Attempt> attempt_of(const std::filesystem::path& path);

std::string quoted_name(const std::filesystem::path& name);

}  // namespace stagesim::eventlog
