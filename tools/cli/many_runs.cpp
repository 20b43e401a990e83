#include "many_runs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "console.hpp"
#include "require.hpp"
#include "stagesim/error.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"
#include "stagesim/view.hpp"

namespace stagesim::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view erase_line = "\r\x1b[K";

bool are_one_file(const fs::path& left, const fs::path& right) {
    std::error_code absent;
    return fs::equivalent(left, right, absent) ||
           (is_standard_output(left) && is_standard_output(right)) ||
           fs::weakly_canonical(fs::absolute(left), absent) ==
               fs::weakly_canonical(fs::absolute(right), absent);
}

}  // namespace

ProgressBar::~ProgressBar() {
    if (drawn_ != started_) print(erase_line, Stream::error);
}

void ProgressBar::show(std::int64_t done, std::int64_t total) {
    if (!done_at_start_) done_at_start_ = done;  // A resumed sweep has a head start.
    const Clock::time_point now = Clock::now();
    if (now - drawn_ < std::chrono::milliseconds(200) || !is_terminal(Stream::error)) return;
    drawn_ = now;

    constexpr std::int64_t width = 24;
    const std::string filled(done * width / total, '#');
    std::string line =
        fmt::format("{}[{:-<{}}] {} of {} runs", erase_line, filled, width, done, total);
    if (done > *done_at_start_) {
        const std::chrono::duration<double> left =
            (now - started_) *
            (static_cast<double>(total - done) / static_cast<double>(done - *done_at_start_));
        if (left < max_duration) {
            line += ", " + format_duration(std::chrono::ceil<std::chrono::seconds>(left)) + " left";
        }
    }
    print(line, Stream::error);
}

Execution execution_of(const Arguments& arguments, ProgressBar& bar) {
    return {.threads = static_cast<int>(arguments.integer("threads", 1, max_threads).value_or(0)),
            .progress = [&bar](std::int64_t done, std::int64_t total) { bar.show(done, total); }};
}

std::optional<fs::path> writable_output(const Arguments& arguments, std::string_view name) {
    std::optional<fs::path> path = arguments.output(name);
    // To open a pipe and close it would end its reader.
    if (std::error_code absent; path && !fs::is_other(*path, absent)) {
        const OutputFile never_committed(*path);
    }
    return path;
}

SweepOutputs::SweepOutputs(const Arguments& arguments)
    : csv_(writable_output(arguments, "csv").value_or("")),
      report_(writable_output(arguments, "report").value_or("")),
      json_(arguments.has("json")) {
    if (!csv_.empty() && !report_.empty() && are_one_file(csv_, report_)) {
        throw Error("--csv and --report name the same file");
    }
}

Exit SweepOutputs::present(const SweepResult& result) const {
    if (!report_.empty()) write_sweep_report(result, report_);
    const Stream stream = std::max(stream_beside(csv_), stream_beside(report_));
    print(json_ ? to_json(result) : to_text(result), stream);
    return pass_gate(requirement_checks(result), stream) ? Exit::ok : Exit::check_failed;
}

}  // namespace stagesim::cli
