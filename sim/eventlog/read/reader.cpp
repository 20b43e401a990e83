#include "eventlog/read/reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "eventlog/read/event_parser.hpp"
#include "io/read/archive.hpp"
#include "io/read/decompression.hpp"
#include "io/read/line_reader.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {
namespace {

static_assert(ByteSource::padding >= EventParser::padding);

/// Returns what is wrong with a line that is not JSON.
std::optional<std::string_view> read_line(std::string_view head, LineReader& lines,
                                          EventParser& parser, const ByteSource& text) {
    const auto event = leading_event_name(head);
    if (event && !EventParser::reads(*event)) {
        const std::string name(*event);
        if (lines.skip() != '}') return "it does not end";
        parser.pass_over(name);
        return std::nullopt;
    }
    const std::string_view line = lines.whole();
    try {
        return parser.parse(line);
    } catch (const Error& error) {
        text.refuse(fmt::format("line {}: {}", lines.number(), error.what()));
    }
}

enum class Ending : std::uint8_t { whole, empty, torn };

Ending read_lines(ByteSource& text, EventParser& parser) {
    LineReader lines(text);
    Ending ending = Ending::empty;
    std::string flaw;
    try {
        while (const auto head = lines.next_head()) {
            if (ending == Ending::torn) text.refuse(flaw);
            const auto cause = read_line(*head, lines, parser, text);
            ending = cause ? Ending::torn : Ending::whole;
            if (!cause) continue;
            flaw = fmt::format("line {} is corrupt: it is not JSON ({})", lines.number(), *cause);
        }
    } catch (const CutShort&) {
        return Ending::torn;
    }
    return ending;
}

/// Refuses another kind of file at once, however large it is.
Ending read_first_lines(ByteSource& text, EventParser& parser) {
    if (const auto cause = why_no_log(text)) {
        text.refuse(fmt::format("not a Spark event log: {}", *cause));
    }
    return read_lines(text, parser);
}

/// A part may have been packed, by itself, into an archive.
Ending read_part(ByteSource stored, bool first, EventParser& parser, bool may_be_archive = true) {
    ByteSource text = decompressed(std::move(stored));
    if (!may_be_archive || !is_archive(text)) {
        return first ? read_first_lines(text, parser) : read_lines(text, parser);
    }
    std::optional<Ending> ending;
    for_each_member(text, [&](const std::filesystem::path& name, ByteSource member) {
        if (is_sidecar(name)) return;
        if (ending) text.refuse("is named as one part of a log, but holds several files");
        ending = read_part(std::move(member), first, parser, false);
    });
    return ending.value_or(Ending::empty);
}

Application finish(EventParser& parser, Ending ending) {
    Application application = parser.finish();
    application.torn = ending == Ending::torn;
    return application;
}

}  // namespace

std::optional<std::string_view> why_no_log(ByteSource& text) {
    const std::string_view line = first_line(text);
    const auto holds = [&](std::string_view part) { return line.find(part) != line.npos; };
    if (line.empty()) return "it is empty";
    if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
        return "it is UTF-16 text, and Spark writes UTF-8";
    }
    // A tool may have put the keys in another order.
    if (!line.starts_with('{') || !(holds(R"("Event":)") || holds(R"("Event" :)"))) {
        return R"(it does not begin with a line such as {"Event":...})";
    }
    if (holds("}\r{")) return "its lines end in a carriage return alone, and not in a line feed";
    return std::nullopt;
}

Application read_application(ByteSource& text) {
    EventParser parser;
    const Ending ending = read_first_lines(text, parser);
    return finish(parser, ending);
}

Application read_application(const LogParts& log, const std::filesystem::path& name) {
    const auto refuse = [&](const std::string& cause) {
        throw Error(fmt::format("{}: {}", name_of_input(name), cause));
    };
    EventParser parser;
    Ending ending = Ending::whole;
    for (const Part& part : log.files) {
        try {
            ending = read_part(part.open(), &part == &log.files.front(), parser);
        } catch (const CutShort&) {
            ending = Ending::torn;
        }
        if (ending == Ending::whole || &part == &log.files.back()) continue;
        refuse(fmt::format("{}: this part is {}, but later parts follow",
                           printable(part.name.string()),
                           ending == Ending::torn ? "cut short" : "empty"));
    }
    if (const auto missing = parser.missing_rollover()) {
        refuse(fmt::format("the part with rollover number {} is missing", *missing));
    }
    Application application = finish(parser, ending);
    if (!log.finished_marker.empty() && !application.ended && !application.torn) {
        refuse(fmt::format(
            "the last part of the rolling log is missing: \"{}\" says that the application ended, "
            "and no part does. To import what is there, add .inprogress to that file's name",
            printable(log.finished_marker)));
    }
    application.starts_midway |= log.starts_midway;
    return application;
}

}  // namespace stagesim::eventlog
