#pragma once

#include <cstddef>
#include <cstdint>

namespace stagesim {

/// How soon a step is due that is announced in advance. What is fetched at `far` can be read at
/// `near`, to fetch what it points to.
enum class Lead : std::uint8_t { none, far, near };

/// Starts loading memory that a later step will need. Any address will do, valid or not.
[[gnu::always_inline]] inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");  // Or GCC drops a function that does nothing else.
}

/// The whole of an object.
template <class Object>
[[gnu::always_inline]] inline void prefetch_all(const Object& object) {
    const auto* bytes = reinterpret_cast<const char*>(&object);
    for (std::size_t offset = 0; offset < sizeof(Object); offset += 64) prefetch(bytes + offset);
    if (alignof(Object) < 64) prefetch(bytes + sizeof(Object) - 1);
}

}  // namespace stagesim
