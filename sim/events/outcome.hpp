#pragma once

#include "stagesim/vocabulary.hpp"

namespace stagesim {

/// Whether a run ended before its jobs did. It then has a reason in words, and causes of its own.
constexpr bool leaves_jobs_open(Outcome outcome) {
    return outcome == Outcome::hung || outcome == Outcome::stopped;
}

}  // namespace stagesim
