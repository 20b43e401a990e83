#include <map>

#include <fmt/core.h>

#include "simulation/narrated.hpp"
#include "stagesim/text.hpp"
#include "summary/summarizer.hpp"
#include "trace/comparer.hpp"
#include "trace/consistency.hpp"

namespace stagesim {
namespace {

/// Reads and summarises one of the two traces. An edited trace can still be compared, so events
/// that contradict each other only end the summary.
class Side final : public Observer {
public:
    explicit Side(InputFile file)
        : path_(file.path()),
          reader_(std::move(file)),
          consistency_(reader_.scenario()),
          summarizer_(reader_.scenario().jobs),
          summarized_(summarizer_.interests()) {}

    TraceReader& reader() { return reader_; }

    void observe(const Record& record) override {
        if (!inconsistency_.empty()) return;
        if (const auto flaw = consistency_.check(record)) {
            inconsistency_ =
                fmt::format("{}:{}: {}", printable(path_.string()), reader_.line(), *flaw);
        } else if (summarized_[record.event.index()]) {
            summarizer_.observe(record);
        }
    }

    DiffSide result() {
        return {path_, reader_.scenario(), inconsistency_.empty() ? summarizer_.take() : Summary{},
                inconsistency_};
    }

private:
    std::filesystem::path path_;
    TraceReader reader_;
    Consistency consistency_;
    Summarizer summarizer_;
    EventTypes summarized_;
    std::string inconsistency_;
};

void add(StageTotals& totals, const StageAttemptSummary& attempt) {
    ++totals.attempts;
    totals.tasks_launched += attempt.tasks.launched;
    totals.tasks_failed += attempt.tasks.failed;
    if (!attempt.ended) return;
    totals.running += *attempt.ended - attempt.submitted;
    totals.ended = std::max(totals.ended, attempt.ended);
}

StageTotals untimed(const StageTotals& totals) {
    return {totals.attempts, totals.tasks_launched, totals.tasks_failed};
}

std::vector<StageChange> changed_stages(const DiffSide& left, const DiffSide& right,
                                        bool ignore_times) {
    std::vector<StageChange> changes;
    std::map<std::string_view, std::size_t> positions;
    const auto total = [&](const DiffSide& side, StageTotals StageChange::*totals) {
        for (const StageAttemptSummary& attempt : side.summary.stage_attempts) {
            const std::string& name = side.scenario.stages[index_of(attempt.stage)].name;
            const auto entry = positions.emplace(name, changes.size());
            if (entry.second) changes.push_back({.stage = name});
            add(changes[entry.first->second].*totals, attempt);
        }
    };
    total(left, &StageChange::left);
    total(right, &StageChange::right);
    std::erase_if(changes, [&](const StageChange& change) {
        return ignore_times ? untimed(change.left) == untimed(change.right)
                            : change.left == change.right;
    });
    return changes;
}

}  // namespace

TraceDiff diff(InputFile left_file, InputFile right_file, const CompareOptions& options) {
    Side left(std::move(left_file));
    Side right(std::move(right_file));
    Comparer comparer(left.reader(), stage_names(right.reader().scenario()), options, &left);
    for (Record record; right.reader().next(record);) {
        right.observe(record);
        comparer.compare(record, right.reader().line());
    }
    std::optional<Difference> difference = comparer.finish();

    TraceDiff result{.left = left.result(), .right = right.result(), .events = comparer.agreed()};
    result.difference =
        narrated(std::move(difference), result.left.scenario, result.right.scenario);
    const std::string& flaw =
        result.left.inconsistency.empty() ? result.right.inconsistency : result.left.inconsistency;
    if (!flaw.empty() && !result.difference) throw Error(flaw);
    if (flaw.empty() && result.difference) {
        result.stages = changed_stages(result.left, result.right, options.ignore_times);
    }
    return result;
}

}  // namespace stagesim
