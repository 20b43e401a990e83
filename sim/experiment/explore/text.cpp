#include "stagesim/text.hpp"

#include <fmt/format.h>

#include "experiment/figures.hpp"
#include "stagesim/document.hpp"
#include "stagesim/experiment/explore.hpp"

namespace stagesim {
namespace {

constexpr std::array<std::string_view, names_of<Breakage>.size()> what_happens{
    "breaks an invariant of stagesim", "hangs", "fails", "misses the deadline",
    "misses its expect"};

std::string coverage_lines(const Exploration& exploration) {
    std::string text;
    for (const Coverage& coverage : exploration.coverage) {
        const std::string faults = count_of(coverage.faults, "fault");
        if (coverage.exhaustive && coverage.enumerated == 0) {
            return text + fmt::format("There is no place for {} of these kinds.\n", faults);
        }
        if (coverage.exhaustive) {
            text += fmt::format("The job survives any {}: {} tried.\n", faults,
                                format_count(coverage.enumerated, "placement"));
        } else if (!exploration.find) {
            text += fmt::format(
                "With {1}, the job survives the {0} sampled; there are more than --runs.\n",
                format_count(coverage.sampled, "placement"), faults);
        }
    }
    return text;
}

std::string stopped_line(const Exploration& exploration) {
    if (exploration.stopped == 0) return "";
    return fmt::format("Not judged: {} that stagesim stopped at a limit of its own.\n",
                       format_count(exploration.stopped, "run"));
}

std::string find_text(const Find& find, std::int64_t runs) {
    const std::vector<Fault>& faults = find.scenario.faults;
    const std::string cause =
        find.added == 0 ? "with no fault added" : "with " + count_of(find.added, "added fault");
    std::string text = fmt::format("The job {} {}: {}.\n", what_happens[index_of(find.breakage)],
                                   cause, printable(find.detail));
    if (find.added == 0) return text;
    text += '\n';
    for (auto fault = faults.end() - find.added; fault != faults.end(); ++fault) {
        text += fmt::format("  {}\n", printable(to_json(*fault, find.scenario)));
    }
    text += fmt::format("\nFound after {}, and shrunk until no fault can be removed.\n",
                        format_count(runs, "placement"));
    if (const std::int64_t own = std::ssize(faults) - find.added; own > 0) {
        text += fmt::format("The case keeps {} of the scenario's own.\n", count_of(own, "fault"));
    }
    return text;
}

}  // namespace

std::string to_text(const Exploration& exploration) {
    const std::string coverage = coverage_lines(exploration) + stopped_line(exploration);
    if (exploration.find) return coverage + find_text(*exploration.find, exploration.runs);
    std::vector<std::string_view> kinds;
    for (const FaultKind kind : exploration.kinds) kinds.push_back(name_of(kind));
    const Reach& reach = exploration.reach;
    return fmt::format(
        "{}\nKinds: {}.\nRuns with a failed task: {}; a lost executor: {}; a fetch failure: {}; a "
        "stage retry: {}.\n",
        coverage, fmt::join(kinds, ", "), format_count(reach.task_failure),
        format_count(reach.executor_loss), format_count(reach.fetch_failure),
        format_count(reach.stage_retry));
}

}  // namespace stagesim
