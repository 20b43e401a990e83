#include "many_runs.hpp"
#include "stagesim/experiment/sweep.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    const SweepOutputs outputs(arguments);
    outputs.present(
        merge_shards({arguments.operands.begin(), arguments.operands.end()},
                     {.deadline = arguments.duration("deadline"), .csv = outputs.csv()}));
    return Exit::ok;
}

const Registration registration({
    .name = "merge",
    .rank = 51,
    .operands = "CSV...",
    .summary = "Join the shards of a sweep",
    .details =
        "Gives the statistics and the CSV that the whole sweep would have given, and refuses "
        "missing, repeated or mismatched shards. Given a whole sweep's CSV, it shows that "
        "sweep's statistics again.",
    .examples = {"stagesim merge shard-*.csv --csv runs.csv"},
    .options = {deadline_option, csv_option, report_option},
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
