#pragma once

#include <vector>

#include "eventlog/application.hpp"
#include "eventlog/read/containers.hpp"

namespace stagesim::eventlog {

/// Reads the one log that the files make up. Only its last line may be broken; for any other
/// damage it throws Error, naming the part, the line and the cause.
Application read_application(std::vector<StoredFile> files);

/// Whether the bytes, however compressed, begin as an event log or a zip does.
bool begins_as_log(ByteSource source);

}  // namespace stagesim::eventlog
