#include "many_runs.hpp"
#include "require.hpp"
#include "stagesim/experiment/sweep.hpp"
#include "stagesim/files.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    for (const std::string& shard : arguments.operands) InputGuard::protect(shard);
    const SweepOutputs outputs(arguments);
    return outputs.present(merge_shards({arguments.operands.begin(), arguments.operands.end()},
                                        {.deadline = arguments.duration("deadline"),
                                         .csv = outputs.csv(),
                                         .requirements = requirements_of(arguments)}));
}

const Registration registration({
    .name = "merge",
    .rank = 51,
    .operands = "CSV...",
    .summary = "Join the shards of a sweep",
    .details =
        "Gives the statistics and the CSV that the whole sweep would have given, and refuses "
        "missing, repeated, altered or mismatched shards. Given a whole sweep's CSV, it shows that "
        "sweep's statistics again.",
    .examples = {"stagesim merge shard-*.csv --csv runs.csv"},
    .options = {deadline_option, require_option, csv_option, report_option},
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
