#include "compare_options.hpp"
#include "console.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    const std::vector<std::string>& paths = arguments.operands;
    if (paths[0] == "-" && paths[1] == "-") throw Error("only one trace can be standard input");
    InputFile left(paths[0]);
    InputFile right(paths[1]);
    const TraceDiff result = diff(std::move(left), std::move(right), compare_options(arguments));
    print(arguments.has("json") ? to_json(result) : to_text(result, palette_of()));
    return result.difference ? Exit::check_failed : Exit::ok;
}

const Registration registration({
    .name = "diff",
    .rank = 40,
    .operands = "TRACE TRACE",
    .summary = "Show where two traces first differ, and what changed per stage",
    .details = "The exit status is 1 if they differ. Their headers are not compared.",
    .examples = {"stagesim diff before.jsonl after.jsonl"},
    .options = {events_option, ignore_times_option},
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
