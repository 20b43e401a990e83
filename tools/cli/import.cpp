#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "stagesim/eventlog.hpp"

namespace stagesim::cli {
namespace {

Exit import_log(const Arguments& arguments) {
    const std::optional<std::filesystem::path> output = arguments.output("output");
    const ImportedLog log = import_event_log(arguments.operands.front(), import_options(arguments));
    std::optional<Scenario> changed;
    if (changes_scenario(arguments)) {
        changed = resolve(ScenarioDocument(log.scenario, arguments.operands.front()), arguments,
                          Expect::unused);
    }
    if (output) write_file(*output, to_json(changed ? *changed : log.scenario));

    Replay replay{.summary = Simulator(log.scenario).run().summary};
    if (changed) replay.changed = Simulator(std::move(*changed)).run().summary;
    const Stream stream = stream_beside(output);
    print(arguments.has("json") ? to_json(log, replay) : to_text(log, replay, palette_of(stream)),
          stream);
    return Exit::ok;
}

const Registration registration({
    .name = "import",
    .rank = 90,
    .operands = "EVENTLOG",
    .summary = "Turn a Spark event log into a scenario, and replay it",
    .details = "EVENTLOG is a file in any usual compression, a rolling or Databricks "
               "folder, a zip or tar archive, or - for standard input. The recorded and the "
               "simulated run are printed side by side, with whatever had to be filled in or is "
               "not modelled. Changes made on the command line go into the scenario, and are "
               "simulated too.",
    .examples = {"stagesim import app.zstd -o app.json",
                 "stagesim import app.zstd --without-faults --num-executors 8"},
    .options = {{.name = "output",
                 .value = "FILE",
                 .help = "Write the scenario; - is standard output, and sends the report to "
                         "standard error",
                 .letter = 'o'},
                {.name = "without-faults", .help = "Leave out the failures that the log records"}},
    .takes_scenario = true,
    .run = import_log,
});

}  // namespace
}  // namespace stagesim::cli
