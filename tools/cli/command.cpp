#include "command.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include <fmt/core.h>

#include "input.hpp"
#include "stagesim/document.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Command>& registry() {
    static std::vector<Command> registered;
    return registered;
}

}  // namespace

Registration::Registration(Command command) {
    const auto place = std::ranges::upper_bound(registry(), command.rank, {}, &Command::rank);
    registry().insert(place, std::move(command));
}

const std::vector<Command>& commands() {
    return registry();
}

std::vector<Option> options_of(const Command& command) {
    std::vector<Option> options = command.options;
    if (command.takes_scenario) options.push_back(attempt_option);
    options.push_back({.name = "json", .help = "Print the result as one JSON document"});
    options.push_back({.name = "help", .help = "Show this help", .letter = 'h'});
    return options;
}

bool Arguments::has(std::string_view name) const {
    return value(name).has_value();
}

std::optional<std::string> Arguments::value(std::string_view name) const {
    std::vector<std::string> all = values(name);
    if (all.empty()) return std::nullopt;
    return std::move(all.back());
}

std::vector<std::string> Arguments::values(std::string_view name) const {
    std::vector<std::string> all;
    for (const Given& given : options) {
        if (given.option.name == name) all.push_back(given.value);
    }
    return all;
}

std::vector<std::string> Arguments::list(std::string_view name) const {
    std::vector<std::string> items;
    for (const std::string& text : values(name)) {
        std::istringstream rest(text + ',');
        for (std::string item; std::getline(rest >> std::ws, item, ',');) items.push_back(item);
    }
    return items;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t min,
                                               std::int64_t max) const {
    const std::optional<std::string> text = value(name);
    if (!text) return std::nullopt;
    std::int64_t parsed = 0;
    const char* end = text->data() + text->size();
    const std::from_chars_result read = std::from_chars(text->data(), end, parsed);
    if (read.ec != std::errc{} || read.ptr != end || parsed < min || parsed > max) {
        throw Error(fmt::format("--{}: \"{}\" is not a whole number from {} to {}", name,
                                printable(*text), min, max));
    }
    return parsed;
}

std::optional<Duration> Arguments::duration(std::string_view name) const {
    const std::optional<std::string> text = value(name);
    if (!text) return std::nullopt;
    try {
        return parse_duration(*text);
    } catch (const Error& error) {
        throw Error(fmt::format("--{}: {}", name, error.what()));
    }
}

std::optional<fs::path> Arguments::output(std::string_view name) const {
    const std::optional<std::string> path = value(name);
    if (!path) return std::nullopt;
    if (path->empty()) throw Error(fmt::format("--{}: the path is empty", name));
    return *path;
}

}  // namespace stagesim::cli
