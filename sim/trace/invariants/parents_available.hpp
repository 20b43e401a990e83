#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A stage is submitted only when no shuffle that it reads has a gap.
struct ParentsAvailable {
    static constexpr std::string_view name = "parents-available";

    static Finding on(const StageSubmitted& submitted, const Ledger& ledger) {
        for (const NodeId parent : ledger.spec(submitted.stage).parents) {
            const std::int32_t available = ledger.shuffles[parent].available;
            const std::int32_t needed = ledger.spec(parent).partitions;
            if (available == needed) continue;
            return broken("{} is submitted while its parent {} has {} of {} outputs",
                          ledger.name(submitted.stage), ledger.name(parent), available, needed);
        }
        return {};
    }
};

}  // namespace stagesim::invariants
