#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "eventlog/read/byte_source.hpp"
#include "stagesim/files.hpp"

namespace stagesim::eventlog {

inline constexpr std::string_view zip_magic = "PK\x03\x04";

/// A file on disk or in a zip.
struct StoredFile {
    std::filesystem::path name;  ///< Within its folder or zip. Empty if it was given by itself.
    std::function<ByteSource()> open;
};

/// The files in and below a folder, without hidden ones.
std::vector<StoredFile> list_folder(const std::filesystem::path& folder);

/// Those in a zip; any other file stands for itself.
std::vector<StoredFile> unpack(InputFile file);

}  // namespace stagesim::eventlog
