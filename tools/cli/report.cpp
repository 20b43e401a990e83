#include "view_output.hpp"

namespace stagesim::cli {
namespace {

Exit run(const Arguments& arguments) {
    return write_view(arguments, write_report);
}

const Registration registration({
    .name = "report",
    .rank = 100,
    .operands = "SCENARIO|TRACE",
    .summary = "Write a run as one HTML page that works offline",
    .details = "The page has the verdict, the critical path, a timeline of every core, and a "
               "slider that shows the driver's state and the messages at any instant.",
    .examples = {"stagesim report scenarios/executor-crash.json -o crash.html"},
    .options = {{.name = "output",
                 .value = "FILE",
                 .help = "The page to write; - is standard output",
                 .letter = 'o',
                 .required = true}},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
