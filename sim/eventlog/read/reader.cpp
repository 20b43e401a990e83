#include "eventlog/read/reader.hpp"

#include <fmt/core.h>

#include "eventlog/read/event_parser.hpp"
#include "eventlog/read/line_reader.hpp"
#include "eventlog/read/parts.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {
namespace {

bool has_event_key(std::string_view line) {
    const auto holds = [&](std::string_view key) { return line.find(key) != line.npos; };
    return line.starts_with('{') && (holds(R"("Event":)") || holds(R"("Event" :)"));
}

/// Refuses another kind of file at once, however large it is.
void check_first_line(LineReader& lines) {
    const std::string& line = lines.text();
    if (line.starts_with('{'))
        lines.read_rest(0);  // A tool may have put the keys in another order.
    if (line.find("}\r{") != std::string::npos) {
        throw Error("its lines end in a carriage return alone; Spark ends them with a line feed");
    }
    if (has_event_key(line)) return;
    std::string_view cause = R"(it does not begin with a line such as {"Event":...})";
    if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
        cause = "it is UTF-16 text, and Spark writes UTF-8";
    }
    throw Error(fmt::format("not a Spark event log: {}", cause));
}

/// Returns what is wrong with a line that is not JSON.
std::optional<std::string_view> read_line(LineReader& lines, EventParser& parser) {
    const auto event = leading_event_name(lines.text());
    if (event && !EventParser::reads(*event)) {
        if (lines.skip_rest() != '}') return "it does not end";
        parser.pass_over(*event);
        return std::nullopt;
    }
    lines.read_rest(EventParser::padding);
    try {
        return parser.parse(lines.text());
    } catch (const Error& error) {
        throw Error(fmt::format("line {}: {}", lines.number(), error.what()));
    }
}

/// Returns whether the part is torn, which only the last may be.
bool read_part(const StoredFile& part, bool first, bool last, EventParser& parser) {
    LineReader lines(part.open());
    bool more = lines.next();
    if (!more && first) {
        throw Error(lines.torn() ? "the log is cut short before its first event"
                                 : "not a Spark event log: it is empty");
    }
    if (!more && !last) throw Error("this part is empty, but later parts follow");
    if (first) check_first_line(lines);
    bool broken = false;
    while (more) {
        const std::int64_t number = lines.number();
        const auto flaw = read_line(lines, parser);
        more = lines.next();
        broken = flaw.has_value();
        if (broken && more) {
            throw Error(fmt::format("line {} is corrupt: it is not JSON ({})", number, *flaw));
        }
    }
    const bool torn = broken || lines.torn();
    if (torn && !last) throw Error("this part is cut short, but later parts follow");
    return torn;
}

}  // namespace

Application read_application(std::vector<StoredFile> files) {
    const LogParts log = find_parts(std::move(files));
    EventParser parser;
    bool torn = false;
    for (const StoredFile& part : log.files) {
        try {
            torn = read_part(part, &part == &log.files.front(), &part == &log.files.back(), parser);
        } catch (const Error& error) {
            if (part.name.empty()) throw;
            throw Error(fmt::format("{}: {}", printable(part.name.string()), error.what()));
        }
    }
    const auto missing = parser.missing_rollover();
    if (missing && !log.files.front().name.empty()) {
        throw Error(fmt::format("the part with rollover number {} is missing", *missing));
    }
    Application application = parser.finish();
    if (!log.finished_marker.empty() && !application.ended && !torn) {
        throw Error(fmt::format(
            "the last part of the rolling log is missing: \"{}\" says that the application ended, "
            "and no part does. To import what is there, add .inprogress to that file's name",
            printable(log.finished_marker)));
    }
    application.torn = torn;
    application.starts_midway = log.compacted || missing;
    return application;
}

bool begins_as_log(ByteSource source) {
    LineReader lines(std::move(source));
    return lines.next() && (lines.text().starts_with(zip_magic) || has_event_key(lines.text()));
}

}  // namespace stagesim::eventlog
