#pragma once

namespace stagesim {

/// Throws Bug.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace stagesim

/// Stays on in optimised builds: a wrong answer is worse than none.
#define STAGESIM_ASSERT(condition)                     \
    (__builtin_expect(static_cast<bool>(condition), 1) \
         ? void(0)                                     \
         : ::stagesim::assertion_failed(#condition, __FILE__, __LINE__))
