#include "stagesim/examples.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "stagesim/document.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::cli {
namespace {

std::vector<std::string_view> example_names() {
    std::vector<std::string_view> names(examples().size());
    std::ranges::transform(examples(), names.begin(), &Example::name);
    return names;
}

std::string first_sentence(const std::string& text) {
    return text.substr(0, std::min(text.find(". "), text.size() - 1) + 1);
}

Exit run(const Arguments& arguments) {
    if (!arguments.operands.empty()) {
        const std::string& name = arguments.operands.front();
        const auto found = std::ranges::find(examples(), name, &Example::name);
        if (found == examples().end()) {
            throw Error(fmt::format("no example is called \"{}\"{}", printable(name),
                                    suggestion(name, example_names())));
        }
        print(found->json);
    } else if (arguments.has("json")) {
        print(fmt::format("{{\"examples\": [\"{}\"]}}\n", fmt::join(example_names(), "\", \"")));
    } else {
        TextTable table({{}, {}});
        for (const Example& example : examples()) {
            table.add_row({std::string(example.name),
                           first_sentence(parse_scenario(example.json).description)});
        }
        print(table.render());
    }
    return Exit::ok;
}

const Registration registration({
    .name = "examples",
    .rank = 1000,
    .operands = "[NAME]",
    .summary = "List the built-in example scenarios, or print one",
    .details = "Every command takes an example's name in place of a scenario file.",
    .examples = {"stagesim examples", "stagesim examples executor-crash > mine.json"},
    .run = run,
});

}  // namespace
}  // namespace stagesim::cli
