#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "stagesim/error.hpp"
#include "stagesim/text.hpp"
#include "view_output.hpp"

namespace stagesim::cli {
namespace {

constexpr auto formats = std::to_array<std::string_view>({"perfetto", "eventlog", "dot"});
constexpr std::array<ViewWriter, formats.size()> writers{write_perfetto, write_event_log,
                                                         write_dot};

Exit run(const Arguments& arguments) {
    const std::string format = arguments.value("format").value_or("");
    const auto* found = std::ranges::find(formats, format);
    if (found == formats.end()) {
        throw Error(fmt::format("--format takes one of {}, not \"{}\"{}", fmt::join(formats, ", "),
                                printable(format), suggestion(format, formats)));
    }
    return write_view(arguments, writers[found - formats.begin()]);
}

const Registration registration({
    .name = "export",
    .rank = 110,
    .operands = "SCENARIO|TRACE",
    .summary = "Write a run for Perfetto, Spark's History Server or Graphviz",
    .details = "perfetto is trace-event JSON, with a flow for each message. eventlog is a Spark "
               "event log; if PATH is a folder or ends in a slash, the log goes inside. dot is the "
               "stage graph.",
    .examples =
        {"stagesim export scenarios/five-stage.json --format perfetto -o run.json",
         "stagesim export scenarios/executor-crash.json --format eventlog -o spark-events/"},
    .options = {{.name = "format",
                 .value = "FORMAT",
                 .help = "perfetto, eventlog or dot",
                 .required = true},
                {.name = "output",
                 .value = "PATH",
                 .help = "Where to write; - is standard output",
                 .letter = 'o',
                 .required = true}},
    .takes_scenario = true,
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
