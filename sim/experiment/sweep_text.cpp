#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "experiment/figures.hpp"
#include "stagesim/experiment/grid.hpp"
#include "stagesim/narration.hpp"
#include "stagesim/terminal.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

double share_of(std::int64_t count, std::int64_t whole) {
    return static_cast<double>(count) / static_cast<double>(whole);
}

constexpr auto right = TextTable::Align::right;

/// A row for each point: its values, and then its `cells`.
template <class Cells>
std::string table_of(const SweepResult& result, const std::vector<TextTable::Column>& columns,
                     Cells cells) {
    std::vector<TextTable::Column> all;
    for (const std::string& key : result.keys) all.push_back({printable(key)});
    all.insert(all.end(), columns.begin(), columns.end());
    TextTable table(std::move(all));
    for (const PointResult& point : result.points) {
        std::vector<std::string> row = cells(point);
        row.insert(row.begin(), point.values.begin(), point.values.end());
        table.add_row(std::move(row));
    }
    return table.render();
}

std::string gain_text(const PointResult& point) {
    if (point.same_as_first) return "same runs";
    return point.success_gain ? format_gain(*point.success_gain) : "";
}

std::string reasons_text(const PointResult& point) {
    std::vector<std::string> parts;
    for (const ReasonCount& count : point.reasons) {
        if (parts.size() == 2) break;
        parts.push_back(fmt::format("{} {}", format_count(count.runs), name_of(count.reason)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

bool any_stopped(const SweepResult& result) {
    return std::ranges::any_of(result.points,
                               [](const PointResult& point) { return point.stopped > 0; });
}

std::string odds_table(const SweepResult& result) {
    const bool any_lost = std::ranges::any_of(
        result.points, [](const PointResult& point) { return point.succeeded < point.runs; });
    const bool shows_stopped = any_stopped(result);
    const auto cells = [&](const PointResult& point) -> std::vector<std::string> {
        return {format_rate(point.failure_rate),
                format_rate(point.hang_rate),
                shows_stopped ? format_rate(point.stopped_rate) : "",
                point.deadline_rate ? format_rate(*point.deadline_rate) : "",
                any_lost || point.same_as_first ? gain_text(point) : "",
                reasons_text(point)};
    };
    return table_of(result,
                    {{"failed", right},
                     {"hung", right},
                     {"stopped", right},
                     {"in time", right},
                     {"% succeeded vs first", right},
                     {"why runs failed"}},
                    cells);
}

std::string cost_table(const SweepResult& result) {
    const auto cells = [](const PointResult& point) -> std::vector<std::string> {
        const auto& duration = point.duration;
        const auto& hours = point.core_hours_per_success;
        return {duration ? format_duration(duration->median.value) : "-",
                duration ? format_duration(duration->p95.value) : "-",
                duration ? format_duration(duration->p99.value) : "-",
                hours ? format_amount(*hours) : "-",
                point.cost_per_success ? format_amount(*point.cost_per_success) : "",
                format_share(point.wasted_share),
                format_share(share_of(point.met_fault, point.runs))};
    };
    return table_of(result,
                    {{"median", right},
                     {"p95", right},
                     {"p99", right},
                     {"core-hours/success", right},
                     {"cost/success", right},
                     {"wasted", right},
                     {"met a fault", right}},
                    cells);
}

std::string heading(const SweepResult& result) {
    std::int64_t runs = 0;
    for (const PointResult& point : result.points) runs += point.runs;
    std::string text = result.name.empty() ? "" : printable(result.name) + ": ";
    text += format_count(runs, "run");
    if (result.points.size() > 1) text += fmt::format(" at {} points", result.points.size());
    if (result.deadline) text += ", deadline " + format_duration(*result.deadline);
    return text + '\n';
}

std::string footnotes(const SweepResult& result) {
    std::string text = "In brackets: 95% intervals. Durations are of the runs that succeeded.\n";
    if (any_stopped(result)) {
        text += "stopped: a limit of stagesim's own ended the run; \"run --seed\" says which.\n";
    }
    std::vector<Reason> explained;
    for (const PointResult& point : result.points) {
        for (const ReasonCount& count : point.reasons) {
            if (std::ranges::count(explained, count.reason) > 0) continue;
            explained.push_back(count.reason);
            text += fmt::format("{}: {}.\n", name_of(count.reason), describe(count.reason));
        }
    }
    return text;
}

std::string requirement_lines(const SweepResult& result) {
    std::string text;
    for (const RequirementCheck& check : requirement_checks(result)) text += to_text(check) + '\n';
    return text.empty() ? "" : '\n' + text;
}

}  // namespace

std::vector<RequirementCheck> requirement_checks(const SweepResult& result) {
    std::vector<RequirementCheck> checks;
    for (const PointResult& point : result.points) {
        for (RequirementCheck check : point.requirements) {
            if (!result.keys.empty())
                check.rule += " at " + describe_point(result.keys, point.values);
            checks.push_back(std::move(check));
        }
    }
    return checks;
}

std::string to_text(const SweepResult& result) {
    if (result.points.empty()) return heading(result);
    return fmt::format("{}\n{}\n{}\n{}{}", heading(result), odds_table(result), cost_table(result),
                       footnotes(result), requirement_lines(result));
}

}  // namespace stagesim
