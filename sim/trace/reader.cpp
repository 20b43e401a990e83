#include <fmt/core.h>
#include <simdjson.h>

#include "io/read/line_reader.hpp"
#include "stagesim/document.hpp"
#include "stagesim/text.hpp"
#include "stagesim/trace.hpp"
#include "trace/record_decoder.hpp"

namespace stagesim {
namespace {

static_assert(ByteSource::padding >= simdjson::SIMDJSON_PADDING);

bool has_key(std::string_view json, std::string_view quoted_key) {
    const std::size_t found = json.find(quoted_key);
    if (found == json.npos) return false;
    const std::size_t after = json.find_first_not_of(" \t", found + quoted_key.size());
    return after != json.npos && json[after] == ':';
}

}  // namespace

bool is_trace(InputFile& file) {
    const std::string_view line = first_line(file.source());
    // With its keys reordered, a long header may show only "scenario" this early.
    return line.starts_with('{') &&
           (has_key(line, "\"format_version\"") || has_key(line, "\"scenario\""));
}

struct TraceReader::State {
    explicit State(InputFile input) : file(std::move(input)), lines(file.source()) {}

    [[nodiscard]] std::string place() const {
        return fmt::format("{}:{}", printable(file.path().string()), lines.number());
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
        const simdjson::dom::object header = parse(lines.next().value());
        const auto format = header_field<std::int64_t>(header, "format_version", "a whole number");
        if (format != trace_format_version) {
            refuse(fmt::format("the trace has format version {}, and this stagesim reads only {}{}",
                               format, trace_format_version,
                               format > trace_format_version ? "; use a newer stagesim" : ""));
        }
        written_by = header_field<std::string_view>(header, "stagesim_version", "a string");
        const auto json = header_field<simdjson::dom::object>(header, "scenario", "an object");
        scenario = parse_scenario(simdjson::minify(json),
                                  fmt::format("{} (header)", file.path().string()));
        scenario.seed = header_field<std::uint64_t>(header, "seed", "a whole number");
        decoder.emplace(stage_names(scenario));
        for (const auto& [key, value] : scenario.conf) {
            std::string_view stored;
            if (json["conf"][key].get(stored) != simdjson::SUCCESS) continue;
            holds_unmodelled_values |= value == redacted && stored != redacted;
        }
    }

    InputFile file;
    LineReader lines;
    simdjson::dom::parser parser;
    Scenario scenario;
    std::string written_by;
    std::optional<RecordDecoder> decoder;
    std::int64_t events = 0;
    bool ended = false;
    bool holds_unmodelled_values = false;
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

bool TraceReader::holds_unmodelled_values() const {
    return state_->holds_unmodelled_values;
}

bool TraceReader::next(Record& record) {
    State& state = *state_;
    const std::optional<std::string_view> text = state.lines.next();
    if (!text) {
        if (!state.ended) refuse("the trace is cut short: its last event is not run_ended");
        return false;
    }
    if (state.ended) refuse("the trace goes on after run_ended, as if two had been joined");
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
    if (text != line || state.ended) {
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
