#include "cluster/faults/fault_injector.hpp"

#include "cluster/cluster.hpp"

namespace stagesim {

FaultInjector::FaultInjector(Cluster& cluster)
    : cluster_(cluster),
      victims_(cluster),
      effects_(cluster),
      states_(cluster.model.faults.all.size()) {}

void FaultInjector::start() {
    for (FaultIndex fault = 0; fault < std::ssize(states_); ++fault) {
        const PlannedFault& planned = cluster_.model.faults.all[fault];
        const Fault& spec = *planned.spec;
        if (planned.trigger) {
            listening_.push_back(fault);
        } else if (spec.at) {
            cluster_.clock.at<&FaultInjector::trigger>(
                Instant{*spec.at}, this, fault,
                spec.every ? AlarmKind::background : AlarmKind::work);
        } else {
            trigger(fault);
        }
    }
    if (!listening_.empty()) cluster_.events.subscribe(*this);
}

void FaultInjector::on_new_host(HostId host) {
    if (states_.empty()) return;
    hosts_.push_back(host);
    for (FaultIndex fault = 0; fault < std::ssize(states_); ++fault) {
        if (states_[fault].recurring) start_recurrence(fault, host);
    }
}

void FaultInjector::fire_after_step(FaultIndex fault, ExecutorId executor) {
    due_.push_back({fault, cluster_.events.cause(), executor});
}

EventTypes FaultInjector::interests() const {
    EventTypes types;
    for (const FaultIndex fault : listening_) {
        types.set(cluster_.model.faults.all[fault].trigger->type());
    }
    return types;
}

void FaultInjector::observe(const Record& record) {
    std::erase_if(listening_, [&](FaultIndex fault) {
        const PlannedFault& planned = cluster_.model.faults.all[fault];
        if (planned.trigger->type() != record.event.index() ||
            !planned.trigger->matches(record.event) ||
            ++states_[fault].matches < planned.spec->nth) {
            return false;
        }
        due_.push_back({fault, record.id});
        return true;
    });
}

void FaultInjector::fire_due() {
    while (!due_.empty()) {
        for (const Due& due : std::exchange(due_, {})) {
            const PlannedFault& planned = cluster_.model.faults.all[due.fault];
            cluster_.events.set_cause(due.cause);
            if (due.drawn_by != ExecutorId::none) {
                Random random(cluster_.seed, Purpose::fault_victim, planned.key,
                              states_[due.fault].firings);
                fire(due.fault, random, due.drawn_by);
            } else if (planned.spec->after > Duration{}) {
                cluster_.clock.after<&FaultInjector::trigger>(planned.spec->after, this, due.fault);
            } else {
                trigger(due.fault);
            }
        }
    }
}

void FaultInjector::trigger(FaultIndex fault) {
    const PlannedFault& planned = cluster_.model.faults.all[fault];
    const Fault& spec = *planned.spec;
    if (spec.every && spec.per_host) {
        states_[fault].recurring = true;
        for (const HostId host : hosts_) start_recurrence(fault, host);
    } else if (spec.every) {
        start_recurrence(fault, HostId::none);
    } else if (spec.probability && !is_rule(spec.kind)) {
        cluster_.rules.arm(fault, std::nullopt);
    } else {
        Random random(cluster_.seed, Purpose::fault_victim, planned.key);
        fire(fault, random, std::nullopt);
    }
}

void FaultInjector::start_recurrence(FaultIndex fault, HostId host) {
    const std::uint64_t key = cluster_.model.faults.all[fault].key;
    recurrences_.push_back({fault, host, Random(cluster_.seed, Purpose::fault_time, key, host)});
    set_recurrence(recurrences_.size() - 1);
}

void FaultInjector::set_recurrence(std::size_t position) {
    Recurrence& recurrence = recurrences_[position];
    const Duration mean = *cluster_.model.faults.all[recurrence.fault].spec->every;
    const CauseScope cause(cluster_.events, EventId::none);
    cluster_.clock.after<&FaultInjector::recur>(recurrence.random.draw(Exponential{mean}), this,
                                                position, AlarmKind::background);
}

void FaultInjector::recur(std::size_t position) {
    Recurrence& recurrence = recurrences_[position];
    const FaultIndex fault = recurrence.fault;
    const HostId host = recurrence.host;
    const Fault& spec = *cluster_.model.faults.all[fault].spec;
    if (host != HostId::none && !cluster_.manager.is_up(host)) return;
    // For a rule, `times` counts the hits of each firing instead.
    if (!is_rule(spec.kind) && spec.times && states_[fault].firings >= *spec.times) return;
    // A stream of its own, so that the times do not depend on who was there to be hit.
    Random random(recurrence.random.next(), Purpose::fault_victim);
    set_recurrence(position);
    fire(fault, random, host == HostId::none ? std::nullopt : std::optional<Party>(host));
}

void FaultInjector::fire(FaultIndex fault, Random& random, std::optional<Party> within) {
    const Fault& spec = *cluster_.model.faults.all[fault].spec;
    const EventId cause = cluster_.events.cause();
    bool hit = false;
    const auto each = [&](const auto& victims, auto effect) {
        for (const auto& victim : victims) {
            hit = true;
            cluster_.events.set_cause(cause);
            (effects_.*effect)(fault, victim);
        }
    };
    if (is_rule(spec.kind)) {
        const std::optional<Party> where = victims_.named(spec);
        if (where || !spec.role) cluster_.rules.arm(fault, where ? where : within);
    } else if (spec.kind == FaultKind::cancel_job) {
        const JobId job = cluster_.jobs.active_job(spec.job.value_or(0));
        if (job != JobId::none) each(std::array{job}, &FaultEffects::cancel);
    } else if (spec.kind == FaultKind::lose_map_output) {
        each(victims_.choose_outputs(spec, random, within), &FaultEffects::lose);
    } else {
        each(victims_.choose(spec, random, within), &FaultEffects::strike);
    }
    if (hit) ++states_[fault].firings;
}

}  // namespace stagesim
