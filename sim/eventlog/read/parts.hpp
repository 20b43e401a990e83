#pragma once

#include <vector>

#include "eventlog/read/containers.hpp"

namespace stagesim::eventlog {

struct LogParts {
    std::vector<StoredFile> files;  ///< In the order in which they were written.
    bool compacted = false;
    /// A rolling log's status file, if its name says that the application has ended.
    std::string finished_marker;
};

/// Finds the one log among the files. Throws Error if there are several, or a part is missing.
LogParts find_parts(std::vector<StoredFile> files);

}  // namespace stagesim::eventlog
