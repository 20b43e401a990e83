#pragma once

#include <cstdint>

namespace stagesim::scheduler {

/// A block's size as a MapStatus gives it back: rounded up to a power of 1.1, 35 GB at most.
std::int64_t stored_block_size(std::int64_t bytes);

}  // namespace stagesim::scheduler
