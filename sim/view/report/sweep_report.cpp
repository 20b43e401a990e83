#include <nlohmann/json.hpp>

#include "stagesim/view.hpp"
#include "view/report/page.hpp"

namespace stagesim {
namespace {

OrderedJson estimate_json(const Rate& rate) {
    return {{"value", rate.value}, {"low", rate.low}, {"high", rate.high}};
}

OrderedJson estimate_json(const Percentile& time) {
    const auto end = [](std::optional<Duration> at) {
        return at ? OrderedJson(at->count()) : OrderedJson();
    };
    return {{"value", time.value.count()}, {"low", end(time.low)}, {"high", end(time.high)}};
}

/// page/sweep.js says what each member is.
OrderedJson point_json(const PointResult& point) {
    OrderedJson measures{{"failed", estimate_json(point.failure_rate)},
                         {"hung", estimate_json(point.hang_rate)},
                         {"stopped", estimate_json(point.stopped_rate)}};
    if (point.deadline_rate) measures["inTime"] = estimate_json(*point.deadline_rate);
    if (point.duration) {
        measures["median"] = estimate_json(point.duration->median);
        measures["p95"] = estimate_json(point.duration->p95);
    }
    return {{"values", point.values},
            {"runs", point.runs},
            {"measures", std::move(measures)},
            {"reason", point.reasons.empty() ? "" : name_of(point.reasons.front().reason)}};
}

}  // namespace

void write_sweep_report(const SweepResult& result, Sink& sink) {
    OrderedJson points = OrderedJson::array();
    for (const PointResult& point : result.points) points.push_back(point_json(point));
    const OrderedJson data{{"name", result.name},
                           {"keys", result.keys},
                           {"deadline", result.deadline.value_or(Duration{}).count()},
                           {"points", std::move(points)}};
    sink.write(view::fill_page(view::sweep_page, data));
}

}  // namespace stagesim
