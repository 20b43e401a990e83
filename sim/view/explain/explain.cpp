#include "stagesim/view.hpp"
#include "view/explain/storyteller.hpp"
#include "view/explain/verdict.hpp"
#include "view/run/critical_path.hpp"

namespace stagesim {
namespace {

constexpr std::size_t max_steps = 200;
constexpr std::size_t max_zoomed_steps = 1000;
constexpr std::size_t max_legs = 8;

std::size_t step_budget(const ExplainOptions& options) {
    if (options.everything) return SIZE_MAX;
    return options.stage || options.from || options.to ? max_zoomed_steps : max_steps;
}

}  // namespace

Explanation explain(const Playback& playback, const ExplainOptions& options) {
    const Scenario& scenario = playback.scenario();
    const StageNames names = stage_names(scenario);
    view::TimelineBuilder builder(scenario);
    view::DriverHistory state(scenario);
    view::Story story(step_budget(options));
    view::Storyteller teller(scenario, builder, state, options, story);
    const Summary summary = playback.play({&builder, &state, &teller}).summary;

    const view::Timeline& timeline = builder.timeline();
    const view::CriticalPath path = find_critical_path(timeline, scenario);
    auto [steps, left_out] = std::move(story).select();
    Explanation explanation{
        .title = view::run_name(scenario) + ": " + view::describe_setting(scenario, summary),
        .steps = std::move(steps),
        .left_out = std::move(left_out),
        .outcome = summary.outcome,
        .verdict = describe_verdict(summary, timeline),
        .causes = view::failure_causes(summary, names),
        .critical_path_legs = path.legs.size()};
    for (const view::Leg& leg : longest_legs(path, max_legs)) {
        explanation.critical_path.push_back(
            {leg.from, describe(leg, timeline, names), leg.duration()});
    }
    return explanation;
}

}  // namespace stagesim
