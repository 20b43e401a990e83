#pragma once

namespace stagesim {

/// Starts loading memory that a later step will need. Any address will do, valid or not.
[[gnu::always_inline]] inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");  // Or GCC drops a function that does nothing else.
}

}  // namespace stagesim
