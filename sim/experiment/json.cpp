#include "io/json.hpp"

#include <nlohmann/json.hpp>

#include "stagesim/document.hpp"
#include "stagesim/experiment/advise.hpp"
#include "stagesim/experiment/explore.hpp"
#include "stagesim/experiment/sweep_result.hpp"

namespace stagesim {
namespace {

OrderedJson json_of(double number) {
    return number;
}

OrderedJson json_of(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

template <class Value>
OrderedJson json_of(const std::optional<Value>& value) {
    return value ? json_of(*value) : OrderedJson();
}

/// A plain number under `name`, with its interval beside it. Both are null if there is none.
template <class Measured>
void put(OrderedJson& json, const std::string& name, const std::optional<Measured>& estimate) {
    json[name] = estimate ? json_of(estimate->value) : OrderedJson();
    json[name + "_interval"] =
        estimate ? OrderedJson::array({json_of(estimate->low), json_of(estimate->high)})
                 : OrderedJson();
}

void put_statistics(OrderedJson& json, const PointResult& point) {
    json["runs"] = point.runs;
    json["succeeded"] = point.succeeded;
    json["failed"] = point.failed;
    json["hung"] = point.hung;
    json["stopped"] = point.stopped;
    json["met_fault"] = point.met_fault;
    put<Rate>(json, "failure_rate", point.failure_rate);
    put<Rate>(json, "hang_rate", point.hang_rate);
    put<Rate>(json, "stopped_rate", point.stopped_rate);
    put(json, "deadline_rate", point.deadline_rate);
    const auto& duration = point.duration;
    put(json, "median_ms", duration ? std::optional(duration->median) : std::nullopt);
    put(json, "p95_ms", duration ? std::optional(duration->p95) : std::nullopt);
    put(json, "p99_ms", duration ? std::optional(duration->p99) : std::nullopt);
    json["core_hours_per_success"] = json_of(point.core_hours_per_success);
    json["cost_per_success"] = json_of(point.cost_per_success);
    json["wasted_share"] = point.wasted_share;
    OrderedJson& reasons = json["reasons"] = OrderedJson::object();
    for (const auto& [reason, runs] : point.reasons) reasons[std::string(name_of(reason))] = runs;
}

OrderedJson json_of(const Change& change) {
    return {{"value", change.value}, {"beyond_noise", change.beyond_noise}};
}

OrderedJson json_of(const Trial& trial) {
    OrderedJson json{{"remedies", trial.remedies},
                     {"verdict", name_of(trial.verdict)},
                     {"conf", trial.conf},
                     {"caveats", trial.caveats},
                     {"success_change", json_of(trial.change.success)},
                     {"duration_change", json_of(trial.change.duration)},
                     {"cost_change", json_of(trial.change.cost)}};
    put_statistics(json, trial.result);
    return json;
}

OrderedJson json_of(const Find& find) {
    OrderedJson scenario = OrderedJson::parse(to_json(find.scenario));
    OrderedJson faults = scenario.value("faults", OrderedJson::array());
    faults.erase(faults.begin(), faults.end() - find.added);
    return {{"breakage", name_of(find.breakage)},
            {"detail", find.detail},
            {"faults", std::move(faults)},
            {"scenario", std::move(scenario)}};
}

}  // namespace

std::string to_json(const SweepResult& result) {
    OrderedJson points = OrderedJson::array();
    for (const PointResult& point : result.points) {
        OrderedJson& json = points.emplace_back(OrderedJson{{"values", OrderedJson::object()}});
        for (std::size_t i = 0; i < result.keys.size(); ++i) {
            json["values"][result.keys[i]] = point.values[i];
        }
        put_statistics(json, point);
        put(json, "success_gain", point.success_gain);
        json["same_as_first"] = point.same_as_first;
        for (const auto& [rule, met, finding] : point.requirements) {
            json["requirements"].push_back({{"rule", rule}, {"met", met}, {"finding", finding}});
        }
    }
    return json_document({{"keys", result.keys},
                          {"deadline_ms", json_of(result.deadline)},
                          {"points", std::move(points)}});
}

std::string to_json(const Advice& advice) {
    const Trial* best = advice.recommended();
    OrderedJson json{{"deadline_ms", json_of(advice.deadline)},
                     {"recommended", best != nullptr ? json_of(*best) : OrderedJson()},
                     {"baseline", OrderedJson::object()},
                     {"trials", OrderedJson::array()},
                     {"already_on", OrderedJson::array()},
                     {"cannot_apply", OrderedJson::object()}};
    put_statistics(json["baseline"], advice.baseline);
    for (const Trial& trial : advice.trials) json["trials"].push_back(json_of(trial));
    for (const auto& [name, obstacle] : advice.untried) {
        if (obstacle.empty()) {
            json["already_on"].push_back(name);
        } else {
            json["cannot_apply"][name] = obstacle;
        }
    }
    return json_document(json);
}

std::string to_json(const Exploration& exploration) {
    const Reach& reach = exploration.reach;
    OrderedJson json{{"found", exploration.find.has_value()},
                     {"runs", exploration.runs},
                     {"stopped", exploration.stopped},
                     {"kinds", OrderedJson::array()},
                     {"coverage", OrderedJson::array()},
                     {"reach",
                      {{"task_failure", reach.task_failure},
                       {"executor_loss", reach.executor_loss},
                       {"fetch_failure", reach.fetch_failure},
                       {"stage_retry", reach.stage_retry}}},
                     {"find", exploration.find ? json_of(*exploration.find) : OrderedJson()}};
    for (const FaultKind kind : exploration.kinds) json["kinds"].push_back(name_of(kind));
    for (const auto& [faults, enumerated, sampled, exhaustive] : exploration.coverage) {
        json["coverage"].push_back({{"faults", faults},
                                    {"enumerated", enumerated},
                                    {"sampled", sampled},
                                    {"exhaustive", exhaustive}});
    }
    return json_document(json);
}

}  // namespace stagesim
