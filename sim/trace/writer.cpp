#include <fmt/core.h>

#include "stagesim/document.hpp"
#include "stagesim/trace.hpp"
#include "stagesim/version.hpp"
#include "trace/line_format.hpp"

namespace stagesim {

std::string to_json(const Record& record, const StageNames& stages) {
    return std::string(LineFormat(stages)(record));
}

struct TraceWriter::State {
    State(const std::filesystem::path& path, StageNames stages)
        : file(path), format(std::move(stages)) {}

    OutputFile file;
    LineFormat format;
    std::string pending;
};

TraceWriter::TraceWriter(const std::filesystem::path& path, const Scenario& scenario)
    : state_(std::make_unique<State>(path, stage_names(scenario))) {
    std::string resolved = to_json(scenario, JsonStyle::resolved);
    if (resolved.ends_with('\n')) resolved.pop_back();
    state_->pending =
        fmt::format(R"({{"format_version":{},"stagesim_version":"{}","seed":{},"scenario":{}}})"
                    "\n",
                    trace_format_version, version(), scenario.seed, resolved);
}

TraceWriter::~TraceWriter() = default;

void TraceWriter::observe(const Record& record) {
    constexpr std::size_t block_bytes = 1 << 17;
    State& state = *state_;
    state.pending += state.format(record);
    state.pending += '\n';
    if (state.pending.size() < block_bytes) return;
    state.file.write(state.pending);
    state.pending.clear();
}

void TraceWriter::commit() {
    state_->file.write(std::exchange(state_->pending, {}));
    state_->file.commit();
}

}  // namespace stagesim
