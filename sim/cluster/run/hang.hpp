#pragma once

#include <string>

#include "cluster/backend/driver_endpoint.hpp"

namespace stagesim {

struct Hang {
    std::string reason;
    EventId cause = EventId::none;
};

/// Why a job is open although nothing pending can move it.
Hang diagnose_hang(const Model& model, const RpcBus& bus, const DriverEndpoint& endpoint);

}  // namespace stagesim
