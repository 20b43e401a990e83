#include <algorithm>

#include <boost/program_options.hpp>
#include <fmt/core.h>

#include "command.hpp"
#include "input.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::cli {
namespace {

namespace po = boost::program_options;

[[noreturn]] void refuse(const Command& command, std::string_view cause) {
    throw Error(fmt::format("{}\nTry 'stagesim {} --help'.", cause, command.name));
}

po::options_description describe(const std::vector<Option>& options) {
    po::options_description description;
    for (const Option& option : options) {
        std::string names(option.name);
        if (option.letter != 0) names += {',', option.letter};
        description.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
    }
    return description;
}

std::string unknown_option(const std::string& typed, const std::vector<Option>& options) {
    std::vector<std::string> names;
    names.reserve(options.size());
    for (const Option& option : options) names.push_back(fmt::format("--{}", option.name));
    const std::string name = typed.substr(0, typed.find('='));
    const std::string long_name = name.starts_with("--") ? name : "-" + name;
    return fmt::format("unknown option {}{}", printable(name), suggestion(long_name, names));
}

std::vector<po::option> split(const Command& command, const std::vector<Option>& options,
                              const std::vector<std::string>& words) {
    // A script that relied on an abbreviation would break when an option is added.
    constexpr int style =
        po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    try {
        return po::command_line_parser(words).options(describe(options)).style(style).run().options;
    } catch (const po::unknown_option& error) {
        refuse(command, unknown_option(error.get_option_name(), options));
    } catch (const po::error& error) {
        refuse(command, printable(error.what()));
    }
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
    const std::size_t wanted = std::ranges::count(command.operands, ' ') + 1;
    if (operands.size() < wanted && !command.operands.starts_with('[')) {
        refuse(command, fmt::format("{} needs {}", command.name, command.operands));
    }
    if (operands.size() > wanted && !command.operands.ends_with("...")) {
        refuse(command, fmt::format("{} takes {}, so \"{}\" is one too many", command.name,
                                    command.operands, printable(operands[wanted])));
    }
}

void check_counts(const Command& command, const Option& option, const Arguments& arguments) {
    const std::size_t count = arguments.values(option.name).size();
    if (count == 0 && option.required) {
        refuse(command, fmt::format("{} needs --{} {}", command.name, option.name, option.value));
    }
    if (count > 1 && !option.repeats && !option.value.empty()) {
        refuse(command, fmt::format("--{} is given more than once", option.name));
    }
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
    std::vector<Option> options = options_of(command);
    if (command.takes_scenario) std::ranges::copy(scenario_options, std::back_inserter(options));
    Arguments arguments;
    for (const po::option& word : split(command, options, words)) {
        const std::string value = word.value.empty() ? "" : word.value.front();
        const auto option = std::ranges::find(options, word.string_key, &Option::name);
        if (option == options.end()) {
            arguments.operands.push_back(value);
        } else if (word.original_tokens.size() > 1 && value.starts_with("--")) {
            refuse(command, fmt::format("--{} needs {}", option->name, option->value));
        } else {
            arguments.options.push_back({*option, value});
        }
    }
    if (arguments.has("help")) return arguments;
    check_operands(command, arguments.operands);
    for (const Option& option : options) check_counts(command, option, arguments);
    return arguments;
}

}  // namespace stagesim::cli
