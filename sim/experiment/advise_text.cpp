#include <algorithm>

#include <fmt/format.h>

#include "experiment/figures.hpp"
#include "stagesim/experiment/advise.hpp"
#include "stagesim/terminal.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

std::string label_of(const Trial& trial) {
    return fmt::format("{}", fmt::join(trial.remedies, " + "));
}

/// Pairs are many, and only those that add something are of interest.
bool has_row(const Trial& trial) {
    return trial.remedies.size() == 1 ? trial.verdict != Verdict::changes_nothing
                                      : trial.verdict == Verdict::helps;
}

std::string change_text(const Change& change) {
    return change.beyond_noise ? fmt::format("{:+.1f}%", 100 * change.value) : "";
}

bool some_row_counts(const Advice& advice, std::int64_t PointResult::*runs) {
    return advice.baseline.*runs > 0 || std::ranges::any_of(advice.trials, [&](const Trial& trial) {
               return has_row(trial) && trial.result.*runs > 0;
           });
}

std::string ranking(const Advice& advice) {
    const bool any_hung = some_row_counts(advice, &PointResult::hung);
    const bool any_stopped = some_row_counts(advice, &PointResult::stopped);
    constexpr auto right = TextTable::Align::right;
    TextTable table({{"remedy"},
                     {"failed", right},
                     {"hung", right},
                     {"stopped", right},
                     {"in time", right},
                     {"median", right},
                     {"duration", right},
                     {"cost", right},
                     {"verdict"}});
    const auto add_row = [&](const Trial& trial) {
        const PointResult& result = trial.result;
        std::string verdict(name_of(trial.verdict));
        std::ranges::replace(verdict, '_', ' ');
        table.add_row({label_of(trial), format_rate(result.failure_rate),
                       any_hung ? format_rate(result.hang_rate) : "",
                       any_stopped ? format_rate(result.stopped_rate) : "",
                       result.deadline_rate ? format_rate(*result.deadline_rate) : "",
                       result.duration ? format_duration(result.duration->median.value) : "-",
                       change_text(trial.change.duration), change_text(trial.change.cost),
                       verdict});
    };
    add_row({.remedies = {"as it is"}, .result = advice.baseline});
    for (const Trial& trial : advice.trials) {
        if (has_row(trial)) add_row(trial);
    }
    return table.render();
}

std::string list_line(std::string_view label, const std::vector<std::string>& names) {
    return names.empty() ? "" : fmt::format("{}: {}.\n", label, fmt::join(names, ", "));
}

bool was_paired(const Advice& advice, const std::string& remedy) {
    return std::ranges::any_of(advice.trials,
                               [&](const Trial& trial) { return trial.remedies.back() == remedy; });
}

std::string the_rest(const Advice& advice) {
    std::vector<std::string> inert;
    std::int64_t other_pairs = 0;
    for (const Trial& trial : advice.trials) {
        if (has_row(trial)) continue;
        if (trial.remedies.size() == 1) inert.push_back(label_of(trial));
        if (trial.remedies.size() > 1) ++other_pairs;
    }
    std::vector<std::string> already_on;
    std::string obstacles;
    for (const auto& [name, obstacle] : advice.untried) {
        if (obstacle.empty()) {
            already_on.push_back(name);
        } else {
            obstacles +=
                fmt::format("Cannot apply{}: {} ({}).\n", was_paired(advice, name) ? " alone" : "",
                            name, printable(obstacle));
        }
    }
    std::string text;
    if (other_pairs > 0)
        text = fmt::format("Added nothing: {}.\n", count_of(other_pairs, "other pair"));
    return text + list_line("Changed no run", inert) + list_line("Already on", already_on) +
           obstacles;
}

std::string conclusion(const Advice& advice) {
    const Trial* best = advice.recommended();
    if (best == nullptr) {
        std::string text = "No remedy helps beyond noise.";
        if (advice.baseline.met_fault == 0) return text + " No run met a fault.\n";
        const bool unsure = std::ranges::any_of(advice.trials, [](const Trial& trial) {
            return trial.verdict == Verdict::within_noise && trial.change.success.value > 0;
        });
        return text + (unsure ? " Some saved a few runs; more --runs would tell.\n" : "\n");
    }
    std::string text = fmt::format("Recommended: {}.\n", label_of(*best));
    for (const std::string& caveat : best->caveats) text += caveat + '\n';
    std::vector<std::string> lines;
    for (const auto& [key, value] : best->conf) {
        lines.push_back(fmt::format("  --conf {}={}", key, value));
    }
    return fmt::format("{}\n{}\n", text, fmt::join(lines, " \\\n"));
}

}  // namespace

std::string to_text(const Advice& advice) {
    const std::string deadline =
        advice.deadline ? ", deadline " + format_duration(*advice.deadline) : "";
    return fmt::format("{} of each trial, on the same seeds{}\n\n{}\n{}\n{}",
                       format_count(advice.baseline.runs, "run"), deadline, ranking(advice),
                       the_rest(advice), conclusion(advice));
}

}  // namespace stagesim
