#include "simulation/expectation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "stagesim/document.hpp"
#include "stagesim/narration.hpp"
#include "stagesim/text.hpp"
#include "summary/wording.hpp"

namespace stagesim {
namespace {

using Sentences = std::vector<std::string>;

std::string spell(std::int64_t count) {
    return std::to_string(count);
}

std::string spell(Duration duration) {
    // format_duration rounds, and "10s, not at most 10s" would help nobody.
    const bool exact = duration.count() % 1000 == 0 && duration < std::chrono::minutes(10);
    if (exact || duration < std::chrono::seconds(1)) return format_duration(duration);
    return fmt::format("{}.{:06}s", duration.count() / 1'000'000, duration.count() % 1'000'000);
}

template <class Value>
void check(Sentences& unmet, std::string_view what, Value value, const Bounds<Value>& bounds) {
    if (bounds.admit(value)) return;
    const bool too_low = bounds.min && value < *bounds.min;
    const char* relation = bounds.min == bounds.max ? "" : too_low ? "at least " : "at most ";
    unmet.push_back(fmt::format("{} is {}, and should be {}{}", what, spell(value), relation,
                                spell(too_low ? *bounds.min : *bounds.max)));
}

void check_outcome(Sentences& unmet, const Expectation& expect, const Summary& summary) {
    if (expect.outcome && summary.outcome != *expect.outcome) {
        unmet.push_back(fmt::format("the outcome is {}, and should be {}", name_of(summary.outcome),
                                    name_of(*expect.outcome)));
    }
    if (expect.reason &&
        std::ranges::count(summary.jobs, *expect.reason, &JobSummary::reason) == 0) {
        unmet.push_back(fmt::format("no job failed for the reason {}", name_of(*expect.reason)));
    }
}

}  // namespace

ExpectationCheck::ExpectationCheck(const Scenario& scenario)
    : scenario_(scenario), expect_(scenario.expect.value()), stages_(stage_names(scenario)) {
    for (const ExpectedCount& count : expect_.counts) counts_.push_back({{count.of, stages_}});
    for (const EventPattern& pattern : expect_.never) never_.push_back({{pattern, stages_}});
    for (const EventPattern& pattern : expect_.events) sequence_.push_back({{pattern, stages_}});
}

EventTypes ExpectationCheck::interests() const {
    EventTypes types;
    for (const std::vector<Tally>* tallies : {&counts_, &never_, &sequence_}) {
        for (const Tally& tally : *tallies) types.set(tally.matcher.type());
    }
    return types;
}

void ExpectationCheck::observe(const Record& record) {
    if (sequence_seen_ < sequence_.size() &&
        sequence_[sequence_seen_].matcher.matches(record.event)) {
        ++sequence_seen_;
    }
    for (std::vector<Tally>* tallies : {&counts_, &never_, &sequence_}) {
        for (Tally& tally : *tallies) {
            if (tally.matcher.matches(record.event) && tally.count++ == 0) tally.first = record;
        }
    }
}

std::vector<std::string> ExpectationCheck::unmet(const Summary& summary) const {
    Sentences unmet;
    check_outcome(unmet, expect_, summary);
    check(unmet, "the duration", summary.duration, expect_.duration);
    check(unmet, "tasks.launched", summary.tasks.launched, expect_.tasks_launched);
    check(unmet, "tasks.succeeded", summary.tasks.succeeded, expect_.tasks_succeeded);
    check(unmet, "tasks.failed", summary.tasks.failed, expect_.tasks_failed);
    check<std::int64_t>(unmet, "stage_attempts", std::ssize(summary.stage_attempts),
                        expect_.stage_attempts);
    check(unmet, "fetch_failures", summary.fetch_failures, expect_.fetch_failures);
    check(unmet, "executors_lost", summary.executors_lost, expect_.executors_lost);
    check_events(unmet);
    for (const std::int32_t fault : unfired_faults(summary, scenario_)) {
        unmet.push_back(fault_label(scenario_, fault) + " never fired");
    }
    return unmet;
}

void ExpectationCheck::check_events(Sentences& unmet) const {
    for (std::size_t i = 0; i < counts_.size(); ++i) {
        const ExpectedCount& expected = expect_.counts[i];
        if (expected.count.admit(counts_[i].count)) continue;
        check(unmet, "the count of " + to_json(expected.of), counts_[i].count, expected.count);
    }
    if (sequence_seen_ < sequence_.size()) {
        const std::string missed = to_json(expect_.events[sequence_seen_]);
        unmet.push_back(sequence_[sequence_seen_].count == 0
                            ? missed + " never occurs"
                            : fmt::format("{} does not occur after {}", missed,
                                          to_json(expect_.events[sequence_seen_ - 1])));
    }
    for (std::size_t i = 0; i < never_.size(); ++i) {
        if (const std::optional<Record>& first = never_[i].first) {
            unmet.push_back(fmt::format("{} should never occur, but at {} {}",
                                        to_json(expect_.never[i]), format_instant(first->t),
                                        describe(first->event, stages_)));
        }
    }
}

}  // namespace stagesim
