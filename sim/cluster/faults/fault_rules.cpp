#include "cluster/faults/fault_rules.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {

FaultRules::FaultRules(Cluster& cluster)
    : cluster_(cluster), armed_(cluster.model.faults.all.size()) {}

void FaultRules::arm(FaultIndex fault, std::optional<Party> where) {
    const PlannedFault& planned = cluster_.model.faults.all[fault];
    const Fault& spec = *planned.spec;
    const std::int64_t unstated_hits = spec.every && !spec.lasts ? 1 : INT64_MAX;
    const bool timed = spec.lasts && is_rule(spec.kind);
    armed_[fault] = {.hits_left = spec.times ? *spec.times : unstated_hits,
                     .until = timed ? cluster_.now() + *spec.lasts : Clock::beyond_the_end,
                     .where = where};
    if (!planned.message_filter) return;
    for (const ExecutorId executor : cluster_.executors.live()) {
        if (may_hit_heartbeats(executor)) cluster_.heartbeats.watch(executor);
    }
}

void FaultRules::judge(RunningTask& task) {
    const FaultPlan& plan = cluster_.model.faults;
    const TaskDescription& description = task.description;
    for (const NodeId stage : {task.node, NodeId::none}) {
        for (const std::int32_t partition : {task.partition, -1}) {
            for (const FaultPlan::TaskRule& rule : plan.task_rules_for(stage, partition)) {
                if (!is_armed(rule.fault) || !selects(rule.fault, task)) continue;
                // Not the task's id, which any other fault would shift.
                const std::uint64_t key =
                    Random(0, Purpose::fault_chance, description.stage_id, task.partition,
                           description.stage_attempt, description.attempt)
                        .next();
                if (hits(rule.fault, key)) apply(rule.fault, task);
            }
        }
    }
}

std::optional<Duration> FaultRules::judge(const Message& message, std::uint64_t key) {
    Duration delay{};
    for (const FaultIndex fault : cluster_.model.faults.message_rules) {
        if (!is_armed(fault) || !selects(fault, message) || !hits(fault, key)) continue;
        const Fault& spec = *cluster_.model.faults.all[fault].spec;
        cluster_.events.emit_cause(FaultInjected{.kind = spec.kind,
                                                 .fault = fault,
                                                 .name = spec.name,
                                                 .executor = executor_end(message),
                                                 .stage = message.stage,
                                                 .partition = message.partition,
                                                 .task = message.task});
        if (spec.kind == FaultKind::drop_message) return std::nullopt;
        delay = std::min(delay + spec.by, max_duration);
    }
    return delay;
}

bool FaultRules::may_hit_heartbeats(ExecutorId executor) const {
    return std::ranges::any_of(cluster_.model.faults.message_rules, [&](FaultIndex fault) {
        return is_armed(fault) &&
               (selects(fault, to_driver(MessageKind::heartbeat, executor)) ||
                selects(fault, to_executor(MessageKind::heartbeat_response, executor)));
    });
}

bool FaultRules::is_armed(FaultIndex fault) const {
    return armed_[fault].hits_left > 0 && cluster_.now() < armed_[fault].until;
}

bool FaultRules::selects(FaultIndex fault, const Message& message) const {
    const PlannedFault& planned = cluster_.model.faults.all[fault];
    const Fault& spec = *planned.spec;
    return spec.message.value_or(message.message) == message.message &&
           covers(spec.from, cluster_.executors.address(message.from)) &&
           covers(spec.to, cluster_.executors.address(message.to)) &&
           (spec.match.empty() || planned.message_filter->matches(MessageSent{message}));
}

bool FaultRules::selects(FaultIndex fault, const RunningTask& task) const {
    const Fault& spec = *cluster_.model.faults.all[fault].spec;
    const TaskDescription& description = task.description;
    if (spec.kind == FaultKind::fail_task) {
        const bool fetches = !cluster_.model.graph[task.node].parents.empty();
        if (task.fate != TaskOutcome::success) return false;
        if (spec.as == TaskOutcome::fetch_failed && !fetches) return false;
    }
    const std::optional<Party>& where = armed_[fault].where;
    return spec.stage_attempt.value_or(description.stage_attempt) == description.stage_attempt &&
           spec.attempt.value_or(description.attempt) == description.attempt &&
           (!where || covers(*where, cluster_.executors.address(task.executor)));
}

bool FaultRules::hits(FaultIndex fault, std::uint64_t key) {
    const PlannedFault& planned = cluster_.model.faults.all[fault];
    const std::optional<double>& probability = planned.spec->probability;
    if (probability &&
        !Random(cluster_.seed, Purpose::fault_chance, planned.key, key).chance(*probability)) {
        return false;
    }
    --armed_[fault].hits_left;
    return true;
}

void FaultRules::apply(FaultIndex fault, RunningTask& task) {
    const Fault& spec = *cluster_.model.faults.all[fault].spec;
    if (!is_rule(spec.kind)) return cluster_.faults.fire_after_step(fault, task.executor);
    const EventId injected = cluster_.events.emit(FaultInjected{.kind = spec.kind,
                                                                .fault = fault,
                                                                .name = spec.name,
                                                                .executor = task.executor,
                                                                .stage = task.node,
                                                                .partition = task.partition,
                                                                .task = task.id});
    if (spec.kind == FaultKind::slow_task) {
        task.work = scaled(task.work, spec.factor);
        return;
    }
    task.fate = spec.as;
    task.fate_cause = injected;
    task.work =
        spec.runs_for.value_or(spec.as == TaskOutcome::fetch_failed ? Duration{} : task.work);
}

}  // namespace stagesim
