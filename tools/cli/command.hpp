#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stagesim/time.hpp"

// A command is one file that describes itself in a `const Registration`.
namespace stagesim::cli {

enum class Exit : std::uint8_t {
    ok = 0,
    check_failed = 1,  ///< An `expect`, an invariant or a comparison failed, or a case was found.
    bad_input = 2,     ///< Commands throw Error for this.
    bug = 70,
};

struct Option {
    std::string_view name;   ///< Without dashes.
    std::string_view value;  ///< What the help calls its value. Empty for a switch.
    std::string_view help;
    char letter = 0;
    bool repeats = false;
    bool required = false;
};

/// A parsed command line. A bad value throws Error, naming the option.
struct Arguments {
    struct Given {
        Option option;
        std::string value;
    };
    std::vector<Given> options;  ///< In the order typed.
    std::vector<std::string> operands;

    [[nodiscard]] bool has(std::string_view name) const;
    [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
    /// Every value, split at commas.
    [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name, std::int64_t min,
                                                      std::int64_t max) const;
    [[nodiscard]] std::optional<Duration> duration(std::string_view name) const;
    /// A path to write.
    [[nodiscard]] std::optional<std::filesystem::path> output(std::string_view name) const;
};

struct Command {
    std::string_view name;
    int rank = 0;               ///< Orders the list of commands.
    std::string_view operands;  ///< A word for each; "TRACE..." allows more, and "[NAME]" none.
    std::string_view summary;   ///< One line, for the list of commands.
    std::string_view details;   ///< For its own help, which wraps it.
    std::vector<std::string_view> examples;
    std::vector<Option> options;  ///< Every command also takes --json and --help.
    bool takes_scenario = false;  ///< Adds --seed, --set and the rest; see input.hpp.
    Exit (*run)(const Arguments&) = nullptr;
};

struct Registration {
    explicit Registration(Command command);
};

/// By rank.
const std::vector<Command>& commands();

/// The command's own options, then --attempt if it applies, --json and --help.
std::vector<Option> options_of(const Command& command);

/// Throws Error for bad usage, unless --help is among the words.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace stagesim::cli
