#include "view/report/aggregation.hpp"

#include <cmath>
#include <tuple>

namespace stagesim::view {
namespace {

constexpr std::int32_t max_bands = 25;

struct Cell {
    double busy = 0;
    double wasted = 0;
    Duration longest{};
    NodeId stage = NodeId::none;
};

Duration slice_of_run(Instant end) {
    return end.time_since_epoch() / time_slices + Duration{1};
}

void add_task(const Timeline& timeline, const TaskSpan& task, std::vector<Cell>& cells) {
    const Duration slice = slice_of_run(timeline.end);
    const Instant end = timeline.clip(task.ended);
    for (Instant from = std::max(task.launched, Instant{}); from < end;) {
        const std::int64_t at = from.time_since_epoch() / slice;
        const Duration overlap = std::min(end, Instant(slice * (at + 1))) - from;
        Cell& cell = cells[at];
        cell.busy += static_cast<double>(overlap.count());
        if (task.wasted()) cell.wasted += static_cast<double>(overlap.count());
        if (overlap > cell.longest)
            std::tie(cell.longest, cell.stage) = std::pair(overlap, timeline.stage_of(task));
        from += overlap;
    }
}

void add_band(std::vector<Load>& loads, std::int32_t band, const std::vector<Cell>& cells,
              double lanes, Instant end) {
    const Duration slice = slice_of_run(end);
    const auto percent = [&](double time) {
        return static_cast<std::int32_t>(
            std::ceil(100 * time / (lanes * static_cast<double>(slice.count()))));
    };
    for (std::int32_t at = 0; at < time_slices; ++at) {
        const Cell& cell = cells[at];
        if (cell.stage == NodeId::none) continue;
        const Instant from(slice * at);
        const Load load{band,
                        from,
                        std::min(from + slice, end),
                        cell.stage,
                        percent(cell.busy),
                        percent(cell.wasted)};
        const auto look = [](const Load& of) {
            return std::tie(of.band, of.stage, of.busy_percent, of.wasted_percent);
        };
        if (!loads.empty() && loads.back().to == from && look(loads.back()) == look(load)) {
            loads.back().to = load.to;
        } else {
            loads.push_back(load);
        }
    }
}

bool is_about_shuffle(const Fact& fact) {
    return fact.kind >= Fact::Kind::map_status && fact.kind <= Fact::Kind::cached;
}

}  // namespace

std::int32_t executors_per_band(const Timeline& timeline) {
    return std::max(1, (row_count(timeline.executors) + max_bands - 1) / max_bands);
}

std::vector<Load> aggregate_load(const Timeline& timeline) {
    const std::int32_t per_band = executors_per_band(timeline);
    std::vector<double> lanes(max_bands);
    for (Row row = 0; row < row_count(timeline.executors); ++row) {
        lanes[row / per_band] += timeline.executors[row].lane_count();
    }
    std::vector<std::vector<Cell>> cells(max_bands, std::vector<Cell>(time_slices));
    for (const TaskSpan& task : timeline.tasks)
        add_task(timeline, task, cells[task.executor / per_band]);
    std::vector<Load> loads;
    for (std::int32_t band = 0; band < max_bands; ++band) {
        add_band(loads, band, cells[band], lanes[band], timeline.end);
    }
    return loads;
}

std::vector<CountedFact> aggregate_facts(const std::vector<Fact>& facts, Instant end) {
    const Duration slice = slice_of_run(end);
    std::vector<CountedFact> counted;
    std::map<std::tuple<Fact::Kind, std::int32_t, std::int64_t, std::int64_t>, Row> rows;
    for (const Fact& fact : facts) {
        if (!is_about_shuffle(fact)) {
            counted.push_back({fact});
            continue;
        }
        const std::int64_t first = fact.from.t.time_since_epoch() / slice;
        const std::int64_t last = fact.to.t.time_since_epoch() / slice;
        if (first == last) continue;
        const auto [row, is_new] =
            rows.try_emplace({fact.kind, fact.subject, first, last}, row_count(counted));
        if (is_new)
            counted.push_back(
                {{fact.kind, fact.subject, 0, ExecutorId::none, fact.from, fact.to}, 0});
        CountedFact& group = counted[row->second];
        ++group.count;
        group.from = fact.from;
        if (fact.to.event > group.to.event) group.to = fact.to;
    }
    std::ranges::stable_sort(counted, {}, [](const Fact& fact) { return fact.from.event; });
    return counted;
}

}  // namespace stagesim::view
