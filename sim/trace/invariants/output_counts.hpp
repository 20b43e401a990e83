#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// Each `available` and `missing` is the true count, and only outputs that exist are removed.
class OutputCounts {
public:
    static constexpr std::string_view name = "output-counts";

    static Finding on(const MapOutputRegistered& event, const Ledger& ledger) {
        return put(event, ledger);
    }
    static Finding on(const MapOutputMigrated& event, const Ledger& ledger) {
        return put(event, ledger);
    }

    static Finding on(const MapOutputsRemoved& removed, const Ledger& ledger) {
        const Ledger::Shuffle& shuffle = ledger.shuffles[removed.stage];
        for (const std::int32_t partition : removed.partitions) {
            if (shuffle.has(partition)) continue;
            return broken("output {} of {} is removed, but was not registered", partition,
                          ledger.name(removed.stage));
        }
        return compare(ledger.name(removed.stage), "available", removed.available,
                       shuffle.available - std::ssize(removed.partitions));
    }

    static Finding on(const StageCompleted& completed, const Ledger& ledger) {
        if (ledger.stages[completed.stage_id].is_result) return {};
        return compare(ledger.name(completed.stage), "missing", completed.missing,
                       ledger.shuffles[completed.stage].gaps());
    }

private:
    template <class Type>
    static Finding put(const Type& event, const Ledger& ledger) {
        const Ledger::Shuffle& shuffle = ledger.shuffles[event.stage];
        return compare(ledger.name(event.stage), "available", event.available,
                       shuffle.available + (shuffle.has(event.partition) ? 0 : 1));
    }

    static Finding compare(const std::string& stage, const char* what, std::int64_t said,
                           std::int64_t counted) {
        if (said == counted) return {};
        return broken("{} is said to have {} outputs {}, and has {}", stage, said, what, counted);
    }
};

}  // namespace stagesim::invariants
