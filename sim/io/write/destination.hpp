#pragma once

#include <filesystem>
#include <optional>

// What an output's path leads to.
namespace stagesim {

/// The end of a chain of symbolic links, which need not exist. Throws Error for a loop.
std::filesystem::path follow_links(const std::filesystem::path& path);

/// The descriptor through which this process already writes to the output: one that the path names,
/// as "-" and /dev/fd/3 do, or one that a shell has redirected to the same file.
std::optional<int> open_descriptor_of(const std::filesystem::path& output);

}  // namespace stagesim
