#include "cluster/faults/fault_effects.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"

namespace stagesim {

void FaultEffects::strike(FaultIndex fault, const Party& victim) {
    const Fault& spec = spec_of(fault);
    const Address address = address_of(victim);
    const bool is_host = address.executor == ExecutorId::none;
    std::vector<ExecutorId> executors =
        is_host ? cluster_.manager.executors_on(address.host) : std::vector{address.executor};
    std::erase_if(executors,
                  [&](ExecutorId executor) { return !cluster_.executors[executor].alive; });
    inject(fault, {.executor = address.executor, .host = address.host});

    const auto id = static_cast<std::int32_t>(effects_.size());
    std::optional<Duration> lasts = spec.lasts;
    switch (spec.kind) {
        case FaultKind::kill_host:
            return cluster_.manager.kill_host(address.host, spec);
        case FaultKind::kill_executor:
            for (const ExecutorId executor : executors) {
                cluster_.executors.exit(executor, LossReason::crashed, spec.detected_after);
            }
            return;
        case FaultKind::freeze_executor:
            for (const ExecutorId executor : executors) cluster_.executors.freeze(executor);
            break;
        case FaultKind::slow_executor:
            for (const ExecutorId executor : executors) {
                cluster_.executors.slow_down(executor, spec.factor);
            }
            break;
        case FaultKind::decommission:
            if (is_host) cluster_.manager.doom(address.host);
            for (const ExecutorId executor : executors) {
                const CauseScope cause(cluster_.events, cluster_.events.cause());
                cluster_.decommissioning.give_notice(executor);
            }
            lasts = spec.notice;
            break;
        default: {
            const bool resets = spec.kind == FaultKind::reset_connection;
            cluster_.network.cut({id, victim, spec.from, resets, cluster_.events.cause()});
            // A reset is over at once, unless it is to be repeated for a time.
            if (resets && !lasts) lasts = Duration{};
        }
    }
    effects_.push_back({fault, victim, std::move(executors)});
    if (lasts) cluster_.clock.after<&FaultEffects::end>(*lasts, this, id);
}

void FaultEffects::lose(FaultIndex fault, const Victims::Output& output) {
    inject(fault, {.executor = output.holder,
                   .host = cluster_.executors[output.holder].host,
                   .stage = output.stage,
                   .partition = output.partition});
    cluster_.files.lose(output.stage, output.partition, output.holder);
}

void FaultEffects::cancel(FaultIndex fault, JobId job) {
    inject(fault, {.job = job});
    cluster_.driver.cancel_job(job);
}

const Fault& FaultEffects::spec_of(FaultIndex fault) const {
    return *cluster_.model.faults.all[fault].spec;
}

Address FaultEffects::address_of(const Party& party) const {
    if (const auto* host = std::get_if<HostId>(&party)) return {.host = *host};
    return cluster_.executors.address(std::get<ExecutorId>(party));
}

void FaultEffects::inject(FaultIndex fault, FaultInjected event) {
    event.kind = spec_of(fault).kind;
    event.fault = fault;
    event.name = spec_of(fault).name;
    cluster_.events.emit_cause(event);
}

void FaultEffects::end(std::int32_t id) {
    const Effect effect = std::move(effects_[id]);
    const Fault& spec = spec_of(effect.fault);
    const Address address = address_of(effect.victim);
    if (spec.kind == FaultKind::decommission) {
        if (address.executor == ExecutorId::none)
            return cluster_.manager.kill_host(address.host, spec);
        return cluster_.executors.exit(address.executor, LossReason::crashed, spec.detected_after);
    }
    const bool is_cut =
        spec.kind == FaultKind::partition_network || spec.kind == FaultKind::reset_connection;
    const auto lives = [&](ExecutorId executor) { return cluster_.executors[executor].alive; };
    if (spec.lasts && (is_cut || std::ranges::any_of(effect.executors, lives))) {
        cluster_.events.emit_cause(FaultEnded{.kind = spec.kind,
                                              .fault = effect.fault,
                                              .executor = address.executor,
                                              .host = address.host});
    }
    if (is_cut) return cluster_.network.heal(effect.victim, id);
    for (const ExecutorId executor : effect.executors) {
        if (spec.kind == FaultKind::slow_executor) {
            cluster_.executors.speed_up(executor, spec.factor);
        } else if (lives(executor)) {
            cluster_.executors.thaw(executor);
        }
    }
}

}  // namespace stagesim
