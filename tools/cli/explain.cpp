#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "stagesim/view.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    ExplainOptions options{.stage = arguments.value("stage"), .everything = arguments.has("all")};
    if (const auto from = arguments.duration("from")) options.from = Instant(*from);
    if (const auto to = arguments.duration("to")) options.to = Instant(*to);
    const Explanation explanation = explain(load_playback(arguments), options);
    print(arguments.has("json") ? to_json(explanation) : to_text(explanation, palette_of()));
    return Exit::ok;
}

const Registration registration({
    .name = "explain",
    .rank = 20,
    .operands = "SCENARIO|TRACE",
    .summary = "Tell a run step by step, in Spark's own terms",
    .details = "Shows why each stage is submitted or waits, waitingStages and mapStatuses as they "
               "change, and each fault with what follows from it. A long run is summarised.",
    .examples = {"stagesim explain scenarios/five-stage.json",
                 "stagesim explain scenarios/executor-crash.json --stage stage3 --from 400ms"},
    .options = {{.name = "stage", .value = "NAME", .help = "Tell only what concerns this stage"},
                {.name = "from", .value = "TIME", .help = "Start at this time, such as 1.5s"},
                {.name = "to", .value = "TIME", .help = "Stop after this time"},
                {.name = "all", .help = "Tell every step, however many there are"}},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
