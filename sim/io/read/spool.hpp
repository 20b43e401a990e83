#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "io/descriptor.hpp"
#include "io/read/byte_source.hpp"

namespace stagesim {

/// Opens the same bytes from their start, any number of times.
using Reopen = std::function<ByteSource()>;

/// Keeps for later what can be read only once, such as a pipe or a member of an archive. It goes,
/// compressed, into one temporary file, so it takes no memory.
class Spool {
public:
    /// Reads the source to its end, unless it is on disk already. The result may outlive the spool.
    Reopen keep(ByteSource& source);

private:
    std::shared_ptr<const Descriptor> file_;
    std::int64_t size_ = 0;
};

}  // namespace stagesim
