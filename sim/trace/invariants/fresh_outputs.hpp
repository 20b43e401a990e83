#pragma once

#include <algorithm>
#include <map>

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// An output is registered only for the task that has just succeeded, and not if that task is
/// stale: no newer than a fetch failure on its executor, or of an indeterminate stage's older
/// attempt.
class FreshOutputs {
public:
    static constexpr std::string_view name = "fresh-outputs";

    void on(const StageCreated& created, const Ledger& ledger) {
        const bool inherits = std::ranges::any_of(
            created.parents, [&](NodeId parent) { return indeterminate_[parent]; });
        indeterminate_[created.stage] = inherits || ledger.spec(created.stage).indeterminate;
    }

    void on(const TaskLaunched& launch, const Ledger&) { executors_[launch.executor].known = true; }

    void on(const FetchFailed& fetch, const Ledger&) {
        if (fetch.source != ExecutorId::none) blamed_[fetch.task] = fetch.source;
    }

    void on(const TaskEnded& end, const Ledger& ledger) {
        if (end.outcome == TaskOutcome::success) return;
        const auto blame = blamed_.extract(end.task);
        if (!blame || end.outcome != TaskOutcome::fetch_failed) return;
        const Ledger::Task* task = ledger.tasks.find(end.task);
        Executor& source = executors_[blame.mapped()];
        // Spark forgets an executor's failure at its first offer.
        if (!source.known || task == nullptr || !ledger.is_current_fetch_failure(end)) return;
        source.failure_epoch = std::max(source.failure_epoch, task->epoch);
    }

    [[nodiscard]] Finding on(const MapOutputRegistered& output, const Ledger& ledger) const {
        const char* flaw = flaw_of(output, ledger);
        if (flaw == nullptr) return {};
        return broken("output {} of {} is registered on executor {}, though {}", output.partition,
                      ledger.name(output.stage), number(output.executor), flaw);
    }

private:
    struct Executor {
        bool known = false;
        std::int32_t failure_epoch = -1;
    };

    [[nodiscard]] const char* flaw_of(const MapOutputRegistered& output,
                                      const Ledger& ledger) const {
        const TaskEnded& end = ledger.last_end;
        if (end.outcome != TaskOutcome::success || end.stage != output.stage ||
            end.partition != output.partition || end.executor != output.executor) {
            return "no task has just written it there";
        }
        const Ledger::Stage& stage = ledger.stages[end.stage_id];
        if (!stage.live) return "its stage was removed";
        if (ledger.last_end_epoch <= executors_[output.executor].failure_epoch) {
            return "its task's epoch is not above that of the executor's failure";
        }
        if (indeterminate_[output.stage] && end.stage_attempt < stage.latest_attempt) {
            return "it is from an older attempt of an indeterminate stage";
        }
        return nullptr;
    }

    ById<NodeId, bool> indeterminate_;
    ById<ExecutorId, Executor> executors_;
    std::map<TaskId, ExecutorId> blamed_;
};

}  // namespace stagesim::invariants
