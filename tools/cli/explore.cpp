#include "stagesim/experiment/explore.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "console.hpp"
#include "input.hpp"
#include "many_runs.hpp"
#include "stagesim/error.hpp"
#include "stagesim/experiment/sweep.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim::cli {
namespace {

/// Leaves `chosen` as it is unless the option is given.
template <Named Enum>
void choose(std::vector<Enum>& chosen, const Arguments& arguments, std::string_view option) {
    if (!arguments.has(option)) return;
    chosen.clear();
    for (const std::string& name : arguments.list(option)) {
        const std::optional<Enum> value = named<Enum>(name);
        if (!value) {
            throw Error(fmt::format("--{}: unknown name \"{}\"{}\nThe names are: {}.", option,
                                    printable(name), suggestion(name, names_of<Enum>),
                                    fmt::join(names_of<Enum>, ", ")));
        }
        if (std::ranges::count(chosen, *value) == 0) chosen.push_back(*value);
    }
}

Exploration search(const Scenario& scenario, const Arguments& arguments) {
    ProgressBar bar;
    ExploreOptions options{.deadline = arguments.duration("deadline"),
                           .runs = arguments.integer("runs", 1, max_runs),
                           .execution = execution_of(arguments, bar)};
    options.max_faults = static_cast<std::int32_t>(
        arguments.integer("max-faults", 1, max_explored_faults).value_or(options.max_faults));
    choose(options.kinds, arguments, "kinds");
    choose(options.goals, arguments, "find");
    if (options.goals == std::vector{Breakage::deadline} && !options.deadline) {
        throw Error("--find deadline needs --deadline");
    }
    return explore(scenario, options);
}

Exit run(const Arguments& arguments) {
    const Scenario scenario = load_scenario(arguments, Expect::applied);
    const std::optional<std::filesystem::path> output = writable_output(arguments, "output");
    const Exploration exploration = search(scenario, arguments);
    const std::optional<Find>& find = exploration.find;
    std::string text = arguments.has("json") ? to_json(exploration) : to_text(exploration);
    if (find && output) {
        write_file(*output, to_json(find->scenario));
        if (stream_beside(output) == Stream::out && !arguments.has("json")) {
            text += fmt::format("Wrote {}, which \"stagesim run{}\" replays.\n",
                                printable(output->string()),
                                find->breakage == Breakage::invariant ? " --check" : "");
        }
    }
    print(text, stream_beside(output));
    return find ? Exit::check_failed : Exit::ok;
}

const Registration registration({
    .name = "explore",
    .rank = 53,
    .operands = "SCENARIO",
    .summary = "Search for the smallest set of faults that breaks a scenario",
    .details =
        "Adds faults at the protocol's own moments until a job fails, hangs, misses the "
        "deadline or its \"expect\", or breaks an invariant. It tries every placement if they "
        "fit in --runs, and else samples. A find is shrunk, and the exit status is then 1.",
    .examples = {"stagesim explore scenarios/five-stage.json --max-faults 1 -o broken.json \\\n"
                 "      --conf spark.stage.maxConsecutiveAttempts=1"},
    .options =
        {{.name = "max-faults", .value = "N", .help = "Add up to this many (default: 2)"},
         {.name = "kinds",
          .value = "A,B",
          .help = "Kinds of fault to add (default: kill_executor, kill_host, "
                  "freeze_executor, lose_map_output, partition_network)",
          .repeats = true},
         {.name = "deadline", .value = "TIME", .help = "A run that takes longer is a find"},
         {.name = "find",
          .value = "A,B",
          .help = "Look only for some of: failure, hang, deadline, expect, invariant",
          .repeats = true},
         {.name = "runs",
          .value = "N",
          .help = "Try this many placements at most (default: 20000, fewer for a big job)"},
         {.name = "output", .value = "FILE", .help = "Write a find as a scenario", .letter = 'o'},
         threads_option},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
