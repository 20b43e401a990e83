#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "eventlog/read/byte_source.hpp"

namespace stagesim::eventlog {

inline constexpr std::string_view zip_magic = "PK\x03\x04";

/// A file on disk or in a zip.
struct StoredFile {
    std::filesystem::path name;  ///< Within its folder or zip. Empty if it was given by itself.
    std::function<ByteSource()> open;
};

/// The files in a folder or a zip, without hidden ones; or else the file itself. "-" is standard
/// input. Throws Error, which names the cause but not `path`.
std::vector<StoredFile> list_files(const std::filesystem::path& path);

}  // namespace stagesim::eventlog
