#include "experiment/gate/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "experiment/figures.hpp"
#include "experiment/statistics.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

using Unit = Figure::Unit;

template <auto member>
std::optional<double> of_row(const RunRow& row) {
    using Value = std::remove_cvref_t<decltype(row.*member)>;
    if constexpr (std::is_same_v<Value, Duration>) {
        return static_cast<double>((row.*member).count());
    } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
        return row.*member;
    } else {
        return static_cast<double>(row.*member);
    }
}

std::optional<double> wasted_of_run(const RunRow& row) {
    if (row.task_time == Duration{}) return 0;
    return std::chrono::duration<double>(row.wasted_time) / row.task_time;
}

std::optional<Reading> wasted_of_point(const PointResult& point) {
    return Reading{point.wasted_share, "of the task time of all runs"};
}

Reading reading_of(const Rate& rate, const PointResult& point) {
    return {rate.value, fmt::format("of {}; 95% interval {} to {}", format_count(point.runs, "run"),
                                    format_share(rate.low), format_share(rate.high))};
}

/// A gate against failures must not open because every run hangs or is stopped.
std::optional<Reading> failed(const PointResult& point) {
    Reading reading = reading_of(rate_of(point.runs - point.succeeded, point.runs), point);
    if (point.hung > 0)
        reading.remark += fmt::format("; {} of them hung", format_count(point.hung));
    if (point.stopped > 0)
        reading.remark += fmt::format("; {} of them stopped", format_count(point.stopped));
    return reading;
}

std::optional<Reading> succeeded(const PointResult& point) {
    return reading_of(rate_of(point.succeeded, point.runs), point);
}

std::optional<Reading> hung(const PointResult& point) {
    return reading_of(point.hang_rate, point);
}

std::optional<Reading> stopped(const PointResult& point) {
    return reading_of(point.stopped_rate, point);
}

std::optional<Reading> in_time(const PointResult& point) {
    if (!point.deadline_rate) return std::nullopt;
    return reading_of(*point.deadline_rate, point);
}

template <Percentile DurationStatistics::*member>
std::optional<Reading> percentile(const PointResult& point) {
    if (!point.duration) return std::nullopt;
    const auto& [value, low, high] = *point.duration.*member;
    const auto end = [](std::optional<Duration> at) { return at ? format_duration(*at) : "open"; };
    return Reading{static_cast<double>(value.count()),
                   fmt::format("of {} that succeeded; 95% interval {} to {}",
                               format_count(point.succeeded, "run"), end(low), end(high))};
}

template <std::optional<double> PointResult::*member>
std::optional<Reading> per_success(const PointResult& point) {
    if (!(point.*member)) return std::nullopt;
    return Reading{*(point.*member), "per success"};
}

constexpr auto table = std::to_array<Figure>({
    {"outcome", Unit::outcome, of_row<&RunRow::outcome>, nullptr, false, true},
    {"duration", Unit::time, of_row<&RunRow::duration>, nullptr, true},
    {"cost", Unit::amount, of_row<&RunRow::cost>, per_success<&PointResult::cost_per_success>,
     true},
    {"core_hours", Unit::amount, of_row<&RunRow::core_hours>,
     per_success<&PointResult::core_hours_per_success>, true},
    {"wasted", Unit::share, wasted_of_run, wasted_of_point},
    {"tasks_launched", Unit::amount, of_row<&RunRow::tasks_launched>},
    {"tasks_failed", Unit::amount, of_row<&RunRow::tasks_failed>},
    {"stage_attempts", Unit::amount, of_row<&RunRow::stage_attempts>},
    {"fetch_failures", Unit::amount, of_row<&RunRow::fetch_failures>},
    {"executors_lost", Unit::amount, of_row<&RunRow::executors_lost>},
    {.name = "failed", .unit = Unit::share, .of_point = failed, .judges_outcome = true},
    {.name = "succeeded", .unit = Unit::share, .of_point = succeeded, .judges_outcome = true},
    {.name = "hung", .unit = Unit::share, .of_point = hung},
    {.name = "stopped", .unit = Unit::share, .of_point = stopped},
    {.name = "in_time", .unit = Unit::share, .of_point = in_time, .judges_outcome = true},
    {.name = "median", .unit = Unit::time, .of_point = percentile<&DurationStatistics::median>},
    {.name = "p50", .unit = Unit::time, .of_point = percentile<&DurationStatistics::median>},
    {.name = "p95", .unit = Unit::time, .of_point = percentile<&DurationStatistics::p95>},
    {.name = "p99", .unit = Unit::time, .of_point = percentile<&DurationStatistics::p99>},
});

}  // namespace

std::string Figure::spell(double value) const {
    if (unit == Unit::outcome) return std::string(name_of(static_cast<Outcome>(value)));
    if (unit == Unit::time) return format_duration(Duration(std::llround(value)));
    if (unit == Unit::share) return format_share(value);
    return value == std::floor(value) ? fmt::format("{}", value) : format_amount(value);
}

const Figure& figure_named(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &Figure::name);
    if (found != table.end()) return *found;
    std::vector<std::string_view> names(table.size());
    std::ranges::transform(table, names.begin(), &Figure::name);
    const std::string nearest = suggestion(name, names);
    throw Error(fmt::format(
        "unknown figure \"{}\"{}", printable(name),
        nearest.empty() ? fmt::format("; expected one of {}", fmt::join(names, ", ")) : nearest));
}

}  // namespace stagesim
