#pragma once

#include <filesystem>

#include "command.hpp"
#include "stagesim/view.hpp"

namespace stagesim::cli {

using ViewWriter = WrittenView (*)(const Playback&, const std::filesystem::path&);

/// Writes a view of the first operand to --output, and says where it went.
Exit write_view(const Arguments& arguments, ViewWriter write);

}  // namespace stagesim::cli
