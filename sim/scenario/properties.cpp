#include "scenario/properties.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "scenario/json_text.hpp"
#include "scenario/units.hpp"

namespace stagesim {
namespace {

std::string_view skip_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

/// Removes the first line from `text`, and returns it without its leading blanks.
std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    return skip_blanks(line);
}

bool is_continued(std::string_view line) {
    const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
    return backslashes % 2 == 1;
}

/// Removes a run of `\uXXXX` from `text` and decodes it. JSON spells these the same way.
std::string take_code_units(std::string_view& text) {
    std::size_t size = 0;
    while (text.substr(size).starts_with("\\u")) size = std::min(size + 6, text.size());
    const std::string_view run = text.substr(0, size);
    text.remove_prefix(size);
    try {
        return parse_json(fmt::format("\"{}\"", run), {}).get<std::string>();
    } catch (const Error&) {
        refuse(R"(a \u here is not a \uXXXX escape; write \\ for a backslash)");
    }
}

/// Removes text up to the first unescaped one of `ends`, and returns it with its escapes decoded.
std::string take_unescaped(std::string_view& text, std::string_view ends) {
    constexpr std::string_view letters = "tnrf";
    constexpr std::string_view controls = "\t\n\r\f";
    std::string plain;
    while (!text.empty() && ends.find(text[0]) == std::string_view::npos) {
        if (text.starts_with("\\u")) {
            plain += take_code_units(text);
            continue;
        }
        const bool escaped = text[0] == '\\' && text.size() > 1;
        if (escaped) text.remove_prefix(1);
        const std::size_t control = escaped ? letters.find(text[0]) : std::string_view::npos;
        plain += control == std::string_view::npos ? text[0] : controls[control];
        text.remove_prefix(1);
    }
    return plain;
}

Property split_property(std::string_view entry, std::size_t line) {
    Property property{.key = take_unescaped(entry, " \t\f=:"), .line = line};
    entry = skip_blanks(entry);
    if (entry.starts_with('=') || entry.starts_with(':')) entry.remove_prefix(1);
    property.value = trim(take_unescaped(entry, ""));
    return property;
}

}  // namespace

std::vector<Property> parse_properties(std::string_view text, std::string_view source) {
    text = as_text_file(text, source);
    std::vector<Property> properties;
    for (std::size_t line = 1; !text.empty(); ++line) {
        std::string_view part = take_line(text);
        if (part.empty() || part[0] == '#' || part[0] == '!') continue;
        const std::size_t first_line = line;
        std::string entry;
        for (; is_continued(part); part = take_line(text), ++line) {
            entry += part.substr(0, part.size() - 1);
        }
        entry += part;
        try {
            properties.push_back(split_property(entry, first_line));
        } catch (const Error& error) {
            refuse("{}:{}: {}", source, first_line, error.what());
        }
    }
    return properties;
}

}  // namespace stagesim
