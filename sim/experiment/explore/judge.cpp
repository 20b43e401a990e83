#include "experiment/explore/judge.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "stagesim/error.hpp"
#include "stagesim/narration.hpp"
#include "stagesim/simulation.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

class AttemptWatch : public Observer {
public:
    [[nodiscard]] EventTypes interests() const override { return event_types<TaskLaunched>(); }
    void observe(const Record& record) override {
        highest = std::max(highest, std::get<TaskLaunched>(record.event).attempt);
    }

    std::int32_t highest = 0;
};

bool wants(const ExploreOptions& options, Breakage breakage) {
    return std::ranges::count(options.goals, breakage) > 0;
}

Judgement classify(const RunResult& result, const Scenario& scenario, std::size_t first_added,
                   const ExploreOptions& options) {
    const Summary& summary = result.summary;
    if (!result.violations.empty() && wants(options, Breakage::invariant)) {
        const Violation& first = result.violations.front();
        return {Breakage::invariant, fmt::format("{}: {}", first.rule, first.detail)};
    }
    const bool foreseen = scenario.expect && scenario.expect->outcome == summary.outcome;
    if (summary.outcome == Outcome::hung && !foreseen && wants(options, Breakage::hang)) {
        return {Breakage::hang, summary.hang_reason};
    }
    if (summary.outcome == Outcome::failed && !foreseen && wants(options, Breakage::failure)) {
        const auto job = std::ranges::find(summary.jobs, Outcome::failed, &JobSummary::outcome);
        const Reason reason = job == summary.jobs.end() ? Reason::none : job->reason;
        return {Breakage::failure, describe(reason), reason};
    }
    if (options.deadline && summary.duration > *options.deadline &&
        wants(options, Breakage::deadline)) {
        return {Breakage::deadline,
                fmt::format("it takes {}, and the deadline is {}",
                            format_duration(summary.duration), format_duration(*options.deadline))};
    }
    // Had it gone on, it might have met its `expect`.
    if (summary.outcome == Outcome::stopped) return {};
    // A fault that never fires fails an `expect`, which would be the search's own doing.
    const auto added_and_fired = std::ranges::count_if(summary.faults_fired, [&](auto position) {
        return static_cast<std::size_t>(position) >= first_added;
    });
    if (!result.unmet_expectations.empty() &&
        first_added + added_and_fired == scenario.faults.size()) {
        return {Breakage::expect, result.unmet_expectations.front()};
    }
    return {};
}

std::int64_t most_failed_attempts(const Summary& summary) {
    std::map<StageId, std::int64_t> failures;
    std::int64_t most = 0;
    for (const StageAttemptSummary& attempt : summary.stage_attempts) {
        if (attempt.failure != Reason::none) most = std::max(most, ++failures[attempt.stage_id]);
    }
    return most;
}

Reach reach_of(const Summary& summary) {
    return {.task_failure = summary.tasks.failed > 0,
            .executor_loss = summary.executors_lost > 0,
            .fetch_failure = summary.fetch_failures > 0,
            .stage_retry = std::ranges::any_of(
                summary.stage_attempts, [](const auto& attempt) { return attempt.attempt > 0; })};
}

}  // namespace

Judgement judge(Scenario scenario, std::size_t first_added, const ExploreOptions& options,
                Observer* observer) {
    AttemptWatch attempts;
    RunOptions run{.check_invariants = true,
                   .apply_expect = wants(options, Breakage::expect),
                   .observers = {&attempts}};
    if (observer != nullptr) run.observers.push_back(observer);
    const Simulator simulator(std::move(scenario));
    try {
        const RunResult result = simulator.run(run);
        Judgement judgement = classify(result, simulator.scenario(), first_added, options);
        judgement.strain = {most_failed_attempts(result.summary), attempts.highest,
                            result.summary.duration.count()};
        judgement.reach = reach_of(result.summary);
        judgement.stopped = result.summary.outcome == Outcome::stopped;
        return judgement;
    } catch (const Bug& bug) {
        return {Breakage::invariant, bug.what()};
    }
}

}  // namespace stagesim
