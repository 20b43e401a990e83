#pragma once

#include <optional>
#include <string_view>

#include "eventlog/application.hpp"
#include "eventlog/read/parts.hpp"

// Only a log's last line may be broken. Any other damage throws Error, naming the file, the line
// and the cause.
namespace stagesim::eventlog {

/// Why decompressed text is no event log, as far as its first line shows. It stays unread.
std::optional<std::string_view> why_no_log(ByteSource& text);

/// A log that is one file, decompressed.
Application read_application(ByteSource& text);

/// A rolled log. `name` is what errors call the whole of it.
Application read_application(const LogParts& log, const std::filesystem::path& name);

}  // namespace stagesim::eventlog
