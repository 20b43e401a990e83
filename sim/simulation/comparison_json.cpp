#include "stagesim/comparison.hpp"
#include "summary/json_parts.hpp"

namespace stagesim {
namespace {

using json_parts::milliseconds;

OrderedJson event_json(const std::optional<TracedEvent>& event) {
    if (!event) return {};
    return {{"position", number(event->record.id)},
            {"line", event->line},
            {"record", OrderedJson::parse(event->json)},
            {"text", event->words}};
}

OrderedJson difference_json(const std::optional<Difference>& difference, const char* left,
                            const char* right) {
    if (!difference) return {};
    OrderedJson before = OrderedJson::array();
    for (const TracedEvent& event : difference->before) before.push_back(event_json(event));
    return {{"before", before},
            {left, event_json(difference->left)},
            {right, event_json(difference->right)},
            {"fields", difference->fields}};
}

OrderedJson verification_json(const Verification& verification) {
    OrderedJson json = {{"trace", verification.trace.string()}, {"passed", verification.passed()}};
    if (!verification.error.empty()) {
        json["error"] = verification.error;
        return json;
    }
    json["updated"] = verification.updated;
    json["events"] = verification.events;
    json["difference"] = difference_json(verification.difference, "recorded", "rerun");
    json["violations"] = json_parts::violations(verification.violations);
    json["unmet_expectations"] = verification.unmet_expectations;
    return json;
}

OrderedJson totals_json(const StageTotals& totals) {
    return {{"attempts", totals.attempts},
            {"tasks_launched", totals.tasks_launched},
            {"tasks_failed", totals.tasks_failed},
            {"running_ms", milliseconds(totals.running)},
            {"ended_ms", milliseconds(totals.ended)}};
}

OrderedJson side_json(const DiffSide& side) {
    OrderedJson json = {{"trace", side.trace.string()}, {"seed", side.scenario.seed}};
    if (side.inconsistency.empty()) {
        json["outcome"] = name_of(side.summary.outcome);
        json["duration_ms"] = milliseconds(side.summary.duration);
    } else {
        json["inconsistency"] = side.inconsistency;
    }
    return json;
}

}  // namespace

std::string to_json(const std::vector<Verification>& verifications) {
    OrderedJson traces = OrderedJson::array();
    std::size_t passed = 0;
    for (const Verification& verification : verifications) {
        traces.push_back(verification_json(verification));
        passed += verification.passed() ? 1 : 0;
    }
    return json_document(
        {{"passed", passed}, {"failed", verifications.size() - passed}, {"traces", traces}});
}

std::string to_json(const TraceDiff& diff) {
    OrderedJson stages = OrderedJson::array();
    for (const StageChange& change : diff.stages) {
        stages.push_back({{"stage", change.stage},
                          {"left", totals_json(change.left)},
                          {"right", totals_json(change.right)}});
    }
    return json_document({{"same", !diff.difference},
                          {"events", diff.events},
                          {"left", side_json(diff.left)},
                          {"right", side_json(diff.right)},
                          {"difference", difference_json(diff.difference, "left", "right")},
                          {"stages", stages}});
}

}  // namespace stagesim
