#include <fmt/core.h>

#include "stagesim/document.hpp"
#include "stagesim/trace.hpp"
#include "stagesim/version.hpp"
#include "trace/line_format.hpp"

namespace stagesim {
namespace {

std::string header_line(const Scenario& scenario) {
    std::string resolved = to_json(scenario, JsonStyle::resolved);
    if (resolved.ends_with('\n')) resolved.pop_back();
    return fmt::format(R"({{"format_version":{},"stagesim_version":"{}","seed":{},"scenario":{}}})"
                       "\n",
                       trace_format_version, version(), scenario.seed, resolved);
}

}  // namespace

std::string to_json(const Record& record, const StageNames& stages) {
    return std::string(LineFormat(stages)(record));
}

struct TraceWriter::State {
    State(Sink& to, const Scenario& scenario)
        : sink(to), format(stage_names(scenario)), pending(header_line(scenario)) {}

    Sink& sink;
    LineFormat format;
    std::string pending;
};

TraceWriter::TraceWriter(Sink& sink, const Scenario& scenario)
    : state_(std::make_unique<State>(sink, scenario)) {}

TraceWriter::TraceWriter(const std::filesystem::path& path, const Scenario& scenario)
    : own_file_(std::make_unique<OutputFile>(path)),
      state_(std::make_unique<State>(*own_file_, scenario)) {}

TraceWriter::~TraceWriter() = default;

void TraceWriter::observe(const Record& record) {
    constexpr std::size_t block_bytes = 1 << 17;
    State& state = *state_;
    state.pending += state.format(record);
    state.pending += '\n';
    if (state.pending.size() < block_bytes) return;
    state.sink.write(state.pending);
    state.pending.clear();
}

void TraceWriter::commit() {
    state_->sink.write(std::exchange(state_->pending, {}));
    if (own_file_) own_file_->commit();
}

}  // namespace stagesim
