#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// Without a shuffle service, the outputs that an executor wrote are forgotten when it is
/// removed, before anything more is submitted or launched. Migrated outputs do not count: word of
/// one may arrive after its new holder is gone.
class LostOutputs {
public:
    static constexpr std::string_view name = "lost-outputs";

    void on(const MapOutputRegistered& output, const Ledger& ledger) {
        forget(output.stage, output.partition, ledger);
        ++held_[output.executor];
    }
    void on(const MapOutputMigrated& output, const Ledger& ledger) {
        forget(output.stage, output.partition, ledger);
    }
    void on(const MapOutputsRemoved& removed, const Ledger& ledger) {
        for (const std::int32_t partition : removed.partitions)
            forget(removed.stage, partition, ledger);
    }
    void on(const ExecutorRemoved& removed, const Ledger& ledger) {
        if (!ledger.settings.shuffle.service) removed_.push_back(removed.executor);
    }

    Finding on(const StageSubmitted&, const Ledger&) { return check(); }
    Finding on(const TaskLaunched&, const Ledger&) { return check(); }

private:
    void forget(NodeId stage, std::int32_t partition, const Ledger& ledger) {
        const Ledger::Output output = ledger.shuffles[stage].at(partition);
        if (output.holder != ExecutorId::none && !output.migrated) --held_[output.holder];
    }

    Finding check() {
        for (const ExecutorId executor : removed_) {
            if (held_[executor] == 0) continue;
            return broken("executor {} was removed, and the tracker still lists {} of its outputs",
                          number(executor), held_[executor]);
        }
        removed_.clear();
        return {};
    }

    ById<ExecutorId, std::int64_t> held_;
    std::vector<ExecutorId> removed_;  // Since the last check.
};

}  // namespace stagesim::invariants
