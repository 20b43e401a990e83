#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "require.hpp"
#include "stagesim/trace.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    const std::optional<std::filesystem::path> trace_path = arguments.output("trace");
    const std::vector<Requirement> rules = requirements_of(arguments);
    const Simulator simulator(load_scenario(arguments, Expect::applied));
    const Scenario& scenario = simulator.scenario();
    validate_for_one_run(rules, scenario);

    RunOptions options{.check_invariants = arguments.has("check"), .apply_expect = true};
    std::optional<TraceWriter> trace;
    if (trace_path) options.observers.push_back(&trace.emplace(*trace_path, scenario));
    RunResult result = simulator.run(options);
    result.requirements = check_requirements(rules, result, scenario);
    if (trace) trace->commit();

    const Stream stream = stream_beside(trace_path);
    print(arguments.has("json") ? to_json(result, scenario)
                                : to_text(result, scenario, palette_of(stream)),
          stream);
    const bool passed = pass_gate(result.requirements, stream) && result.violations.empty() &&
                        result.unmet_expectations.empty();
    return passed ? Exit::ok : Exit::check_failed;
}

const Registration registration({
    .name = "run",
    .rank = 10,
    .operands = "SCENARIO",
    .summary = "Simulate a scenario once and print a summary",
    .details = "A simulated job that fails is a result, not an error. The scenario's \"expect\" "
               "block is applied unless the command line changes the scenario; --require, and an "
               "\"expect\" that the command line sets, always are.",
    .examples = {"stagesim run five-stage",
                 "stagesim run five-stage --num-executors 2 --require 'duration<2s'",
                 "stagesim run scenarios/five-stage.json --trace crash.jsonl \\\n"
                 R"(      --fault '{"kind": "kill_executor", "executor": "1", "at": "150ms"}')"},
    .options = {{.name = "trace",
                 .value = "FILE",
                 .help = "Record the events. A name that ends in .zst is compressed; - is "
                         "standard output, and sends the summary to standard error"},
                {.name = "check", .help = "Check the protocol's invariants as it runs"},
                require_option},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
