#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>

#include "stagesim/files.hpp"

// Replays transcripts of Spark's scheduler against the driver. tools/oracle describes their format.
namespace stagesim::conform {

/// Describes the first step at which the driver and Spark differ, if there is one. Throws Error if
/// the text is not a whole, well-formed transcript.
std::optional<std::string> find_mismatch(InputFile& transcript);

/// The command. Returns its exit status.
int run(std::span<const std::string> arguments, std::ostream& out, std::ostream& err);

}  // namespace stagesim::conform
