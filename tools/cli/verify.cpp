#include <algorithm>

#include <fmt/core.h>

#include "compare_options.hpp"
#include "console.hpp"
#include "input.hpp"

namespace stagesim::cli {
namespace {

VerifyOptions verify_options(const Arguments& arguments, std::size_t traces) {
    VerifyOptions options{.compare = compare_options(arguments), .update = arguments.has("update")};
    const Expect expect = options.update ? Expect::kept : Expect::applied;
    if (const auto path = arguments.value("scenario")) {
        if (options.update && traces > 1) {
            throw Error(
                fmt::format("--update with --scenario would replace {} traces with the "
                            "same run; name one",
                            traces));
        }
        options.scenario = [scenario = resolve(read_document(*path, arguments), arguments, expect)](
                               const Scenario& recorded) {
            if (recorded.expect && !scenario.expect) {
                note(R"(the trace's "expect" goes with its scenario, which --scenario replaces)");
            }
            return scenario;
        };
    } else if (changes_scenario(arguments)) {
        options.scenario = [&arguments, expect](const Scenario& recorded) {
            return resolve(ScenarioDocument(recorded), arguments, expect);
        };
    }
    return options;
}

std::string_view why_not_updated(const Verification& result) {
    return result.violations.empty()
               ? "  It was not updated. --set expect.KEY=VALUE changes its \"expect\", and --set "
                 "expect=null drops it.\n"
               : "  It was not updated, as a check fails.\n";
}

Exit run(const Arguments& arguments) {
    std::vector<std::filesystem::path> traces;
    for (const std::string& path : arguments.operands) {
        std::ranges::move(find_traces(path), std::back_inserter(traces));
    }
    const VerifyOptions options = verify_options(arguments, traces.size());
    const bool json = arguments.has("json");

    std::vector<Verification> results;
    Exit status = Exit::ok;
    for (const std::filesystem::path& trace : traces) {
        const Verification& result = results.emplace_back(verify(trace, options));
        if (!result.passed()) status = std::max(status, Exit::check_failed);
        if (!result.error.empty()) {
            note(result.error);
            status = Exit::bad_input;
        } else if (!json) {
            print(to_text(result, palette_of()));
            if (options.update && !result.passed()) print(why_not_updated(result));
        }
    }
    if (json) {
        print(to_json(results));
    } else if (results.size() > 1) {
        const auto passed = std::ranges::count_if(results, &Verification::passed);
        print(fmt::format("{} passed, {} failed\n", passed, std::ssize(results) - passed));
    }
    return status;
}

const Registration registration({
    .name = "verify",
    .rank = 30,
    .operands = "TRACE...",
    .summary = "Rerun recorded traces and show the first event that differs",
    .details = "A TRACE may be a folder of traces. Each rerun must also meet its scenario's "
               "\"expect\" block and the protocol's invariants.",
    .examples = {"stagesim verify tests/traces",
                 "stagesim verify run.jsonl --events 'stage_*' --ignore-times",
                 "stagesim verify run.jsonl --scenario job.json --update"},
    .options = {{.name = "scenario",
                 .value = "FILE",
                 .help = "Rerun this scenario in place of the recorded copy"},
                events_option,
                ignore_times_option,
                {.name = "update",
                 .help = "Record each trace that differs anew, unless it is damaged or a check "
                         "fails. It keeps its \"expect\""}},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
