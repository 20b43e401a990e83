#pragma once

#include <filesystem>
#include <functional>

#include "io/read/byte_source.hpp"

namespace stagesim {

/// Whether the bytes begin as a zip, a tar or a 7z archive does. They stay unread.
bool is_archive(ByteSource& source);

/// `name` is the member's path within its archive. `stored` can be read only during the call.
using MemberVisitor = std::function<void(const std::filesystem::path& name, ByteSource stored)>;

/// Visits the regular files in an archive, in its order. Throws Error, and never CutShort, if it is
/// damaged: the files that are gone could be any.
void for_each_member(ByteSource& source, const MemberVisitor& visit);

}  // namespace stagesim
