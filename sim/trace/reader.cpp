#include <fmt/core.h>
#include <simdjson.h>

#include "stagesim/document.hpp"
#include "stagesim/text.hpp"
#include "stagesim/trace.hpp"
#include "trace/line_reader.hpp"
#include "trace/record_decoder.hpp"

namespace stagesim {
namespace {

static_assert(LineReader::padding >= simdjson::SIMDJSON_PADDING);

std::string_view without_bom(std::string_view text) {
    constexpr std::string_view bom = "\xef\xbb\xbf";
    return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

bool has_key(std::string_view json, std::string_view quoted_key) {
    const std::size_t found = json.find(quoted_key);
    if (found == json.npos) return false;
    const std::size_t after = json.find_first_not_of(" \t", found + quoted_key.size());
    return after != json.npos && json[after] == ':';
}

}  // namespace

bool is_trace(InputFile& file) {
    std::string_view text = without_bom(file.peek());
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const std::string_view first_line = text.substr(0, text.find('\n'));
    // With its keys reordered, a long header may show only "scenario" this early.
    return first_line.starts_with('{') &&
           (has_key(first_line, "\"format_version\"") || has_key(first_line, "\"scenario\""));
}

struct TraceReader::State {
    explicit State(InputFile file) : lines(std::move(file)) {}

    [[nodiscard]] std::string place() const {
        return fmt::format("{}:{}", printable(lines.path().string()), lines.number());
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error(fmt::format("{}: {}", place(), cause));
    }

    simdjson::dom::object parse(std::string_view line) {
        simdjson::dom::object json;
        const auto error = parser.parse(line.data(), line.size(), false).get(json);
        if (error == simdjson::SUCCESS) return json;
        if (error == simdjson::MEMALLOC) throw std::bad_alloc();
        if (lines.unterminated()) refuse("the trace is cut short in the middle of this line");
        refuse("the line is not a valid JSON object");
    }

    template <class Value>
    Value header_field(simdjson::dom::object header, const char* key, const char* kind) const {
        Value value{};
        if (header[key].get(value) != simdjson::SUCCESS) {
            refuse(fmt::format("the header needs \"{}\", {}", key, kind));
        }
        return value;
    }

    void read_header() {
        const simdjson::dom::object header = parse(without_bom(lines.next().value()));
        const auto format = header_field<std::int64_t>(header, "format_version", "a whole number");
        if (format != trace_format_version) {
            refuse(fmt::format("the trace has format version {}, and this stagesim reads only {}{}",
                               format, trace_format_version,
                               format > trace_format_version ? "; use a newer stagesim" : ""));
        }
        written_by = header_field<std::string_view>(header, "stagesim_version", "a string");
        const auto json = header_field<simdjson::dom::object>(header, "scenario", "an object");
        scenario = parse_scenario(simdjson::minify(json),
                                  fmt::format("{} (header)", lines.path().string()));
        scenario.seed = header_field<std::uint64_t>(header, "seed", "a whole number");
        decoder.emplace(stage_names(scenario));
    }

    LineReader lines;
    simdjson::dom::parser parser;
    Scenario scenario;
    std::string written_by;
    std::optional<RecordDecoder> decoder;
    std::int64_t events = 0;
    bool ended = false;
};

TraceReader::TraceReader(InputFile file) {
    if (!is_trace(file)) {
        throw Error(fmt::format(
            "{}: not a trace: {}", printable(file.path().string()),
            file.peek().empty() ? "the file is empty"
                                : "line 1 is not the header that `stagesim run --trace` writes"));
    }
    state_ = std::make_unique<State>(std::move(file));
    state_->read_header();
}

TraceReader::~TraceReader() = default;

const Scenario& TraceReader::scenario() const {
    return state_->scenario;
}

const std::string& TraceReader::written_by() const {
    return state_->written_by;
}

bool TraceReader::next(Record& record) {
    State& state = *state_;
    const std::optional<std::string_view> text = state.lines.next();
    if (!text) {
        if (!state.ended) refuse("the trace is cut short: its last event is not run_ended");
        return false;
    }
    const simdjson::dom::object json = state.parse(*text);
    try {
        state.decoder->decode(json, record);
    } catch (const Error& error) {
        refuse(error.what());
    }
    record.id = EventId{state.events++};
    state.ended = std::holds_alternative<RunEnded>(record.event);
    return true;
}

bool TraceReader::skip(std::string_view line, std::size_t type) {
    State& state = *state_;
    const std::optional<std::string_view> text = state.lines.next();
    if (text != line) {
        if (text) state.lines.put_back();
        return false;
    }
    ++state.events;
    state.ended = type == event_type<RunEnded>;
    return true;
}

std::int64_t TraceReader::line() const {
    return state_->lines.number();
}

void TraceReader::refuse(std::string_view cause) const {
    state_->refuse(cause);
}

}  // namespace stagesim
