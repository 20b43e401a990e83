#pragma once

#include <string>

#include "stagesim/ids.hpp"

namespace stagesim {

struct Cluster;

struct Hang {
    std::string reason;
    EventId cause = EventId::none;
};

/// Why a job is open although nothing pending can move it.
Hang diagnose_hang(const Cluster& cluster);

}  // namespace stagesim
