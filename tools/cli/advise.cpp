#include "stagesim/experiment/advise.hpp"

#include "console.hpp"
#include "input.hpp"
#include "many_runs.hpp"

namespace stagesim::cli {
namespace {

Advice get_advice(const Arguments& arguments) {
    ProgressBar bar;
    const AdviseOptions options{.runs = arguments.integer("runs", 1, max_advise_runs),
                                .deadline = arguments.duration("deadline"),
                                .execution = execution_of(arguments, bar)};
    return advise(load_scenario(arguments, Expect::unused), options);
}

Exit run(const Arguments& arguments) {
    const Advice advice = get_advice(arguments);
    print(arguments.has("json") ? to_json(advice) : to_text(advice));
    return Exit::ok;
}

const Registration registration({
    .name = "advise",
    .rank = 52,
    .operands = "SCENARIO",
    .summary = "Try the usual remedies, and print the settings that help",
    .details =
        "Tries each remedy on the same seeds, and then the best in pairs. They are ranked by "
        "the share of runs that succeed, then by duration, then by cost. Only a change beyond "
        "noise is recommended.",
    .examples = {"stagesim advise scenarios/spot-instances.json --runs 100"},
    .options = {{.name = "runs",
                 .value = "N",
                 .help = "Seeds for each trial (default: 1000, fewer for a big job)"},
                deadline_option,
                threads_option},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
