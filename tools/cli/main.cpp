#include <algorithm>
#include <new>

#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "signals.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"
#include "stagesim/version.hpp"

namespace stagesim::cli {
namespace {

const Command& command_named(const std::string& name) {
    const auto found = std::ranges::find(commands(), name, &Command::name);
    if (found != commands().end()) return *found;
    std::vector<std::string_view> names{"--help", "--version"};
    for (const Command& command : commands()) names.push_back(command.name);
    std::error_code absent;
    const std::string hint = std::filesystem::is_regular_file(name, absent)
                                 ? fmt::format("; did you mean \"run {}\"?", printable(name))
                                 : suggestion(name, names);
    throw Error(
        fmt::format("unknown command \"{}\"{}\nTry 'stagesim --help'.", printable(name), hint));
}

Exit dispatch(const std::vector<std::string>& words) {
    if (words.empty()) {
        print(program_help(), Stream::error);
        return Exit::bad_input;
    }
    if (words[0] == "--version") {
        print(fmt::format("stagesim {}\n", version()));
    } else if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        print(words.size() > 1 ? command_help(command_named(words[1])) : program_help());
    } else {
        const Command& command = command_named(words[0]);
        const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
        const InputGuard guard;
        if (!arguments.has("help")) return command.run(arguments);
        print(command_help(command));
    }
    return Exit::ok;
}

Exit run_program(int argc, char** argv) {
    try {
        return dispatch({argv + 1, argv + argc});
    } catch (const ClosedPipe&) {
        // The reader has all that it wanted, so there is nothing to tell.
    } catch (const Error& error) {
        note(error.what());
    } catch (const std::system_error& error) {
        note(printable(error.what()));
    } catch (const std::bad_alloc&) {
        note("out of memory");
    } catch (const std::exception& error) {
        note(fmt::format("a bug in stagesim {}; please report it with the input: {}", version(),
                         printable(error.what())));
        return Exit::bug;
    }
    return Exit::bad_input;
}

}  // namespace
}  // namespace stagesim::cli

int main(int argc, char** argv) {
    stagesim::cli::install_signal_handlers();
    const stagesim::cli::Exit status = stagesim::cli::run_program(argc, argv);
    stagesim::cli::deliver_deferred_interrupt();
    return static_cast<int>(status);
}
