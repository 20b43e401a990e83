#include <span>
#include <sstream>

#include <fmt/core.h>

#include "command.hpp"
#include "input.hpp"

namespace stagesim::cli {
namespace {

constexpr std::size_t line_width = 80;

/// `label`, then `text` wrapped into a column that starts at `indent`.
std::string hanging(const std::string& label, std::string_view text, std::size_t indent) {
    std::string done;
    std::string line = label;
    const auto end_line = [&] {
        done += line + '\n';
        line.clear();
    };
    if (!label.empty() && label.size() + 2 > indent) end_line();
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        if (line.size() > indent && line.size() + 1 + word.size() > line_width) end_line();
        line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
        line += word;
    }
    end_line();
    return done;
}

std::string option_list(std::string_view heading, std::span<const Option> options) {
    std::string text = fmt::format("\n{}:\n", heading);
    for (const Option& option : options) {
        const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
        const std::string label = fmt::format("  {}--{} {}", letter, option.name, option.value);
        text += hanging(label.substr(0, label.find_last_not_of(' ') + 1), option.help, 26);
    }
    return text;
}

}  // namespace

std::string program_help() {
    std::string text =
        "stagesim simulates Apache Spark's scheduling protocol, deterministically.\n\n"
        "Usage: stagesim COMMAND [OPTIONS]\n\nCommands:\n";
    for (const Command& command : commands()) {
        text += hanging(fmt::format("  {}", command.name), command.summary, 12);
    }
    return text + fmt::format("\nExample:\n  {}\n", commands().front().examples.front()) +
           "\n'stagesim COMMAND --help' describes a command; 'stagesim --version' prints the\n"
           "version. The exit status is 0 when the command did its job, 1 when a check or a\n"
           "comparison failed, and 2 for bad input or output that could not be written.\n";
}

std::string command_help(const Command& command) {
    std::string text = fmt::format("Usage: stagesim {} {}", command.name, command.operands);
    for (const Option& option : command.options) {
        if (option.required) text += fmt::format(" --{} {}", option.name, option.value);
    }
    text += " [OPTIONS]\n\n";
    text += hanging("", fmt::format("{}. {}", command.summary, command.details), 0);
    text += option_list("Options", options_of(command));
    if (command.takes_scenario) text += option_list("Changes to the scenario", scenario_options);
    text += command.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
    for (const std::string_view example : command.examples) text += fmt::format("  {}\n", example);
    return text;
}

}  // namespace stagesim::cli
