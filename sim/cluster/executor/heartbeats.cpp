#include "cluster/executor/heartbeats.hpp"

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {

void Heartbeats::start(ExecutorId executor) {
    const Duration interval = cluster_.settings.rpc.heartbeat_interval;
    Random random(cluster_.seed, Purpose::heartbeat_phase, executor);
    Pulse& pulse = executors_[executor];
    pulse.registered = true;
    pulse.last_seen = cluster_.now();
    pulse.first_beat = cluster_.now() + interval + Duration{random.below(interval.count())};
    if (!is_healthy(executor) || cluster_.rules.may_hit_heartbeats(executor)) watch(executor);
}

void Heartbeats::stop(ExecutorId executor) {
    unwatch(executors_[executor]);
    executors_[executor].registered = false;
}

void Heartbeats::watch(ExecutorId executor) {
    Pulse& pulse = executors_[executor];
    pulse.trouble = cluster_.events.cause();
    if (!pulse.registered) return;
    pulse.last_seen = last_seen(executor);
    pulse.watched = true;
    set_expiry(executor, AlarmKind::work);
    if (!pulse.awaiting_response && !cluster_.clock.is_set(pulse.beat)) {
        set_beat(executor, cluster_.now() + Duration{1}, AlarmKind::work);
    }
}

void Heartbeats::thaw(ExecutorId executor) {
    // A fixed-rate timer makes up at once for what it missed.
    if (std::exchange(executors_[executor].missed_while_frozen, false)) beat(executor);
}

void Heartbeats::on_heartbeat(const Envelope& request) {
    const ExecutorId executor = request.message.from;
    Pulse& pulse = executors_[executor];
    if (pulse.watched) {
        pulse.last_seen = cluster_.now();
        set_expiry(executor, AlarmKind::work);
    }
    cluster_.bus.reply(request.ask, to_executor(MessageKind::heartbeat_response, executor));
}

void Heartbeats::on_response(ExecutorId executor) {
    Pulse& pulse = executors_[executor];
    pulse.awaiting_response = false;
    pulse.failures = 0;
    if (!pulse.watched) return;
    const bool healthy = is_healthy(executor);
    if (healthy && !cluster_.rules.may_hit_heartbeats(executor)) return unwatch(pulse);
    // Beats that get through in spite of a fault could go on for ever.
    const AlarmKind kind = healthy ? AlarmKind::background : AlarmKind::work;
    set_expiry(executor, kind);
    set_beat(executor, cluster_.now() + Duration{1}, kind);
}

void Heartbeats::on_time_out(ExecutorId executor) {
    Pulse& pulse = executors_[executor];
    pulse.awaiting_response = false;
    if (++pulse.failures >= cluster_.settings.rpc.heartbeat_max_failures) {
        return cluster_.executors.exit(executor, LossReason::heartbeats_failed);
    }
    if (!pulse.watched) return;
    if (is_healthy(executor)) pulse.trouble = cluster_.events.cause();
    set_expiry(executor, AlarmKind::work);
    set_beat(executor, cluster_.now(), AlarmKind::work);
}

Instant Heartbeats::last_seen(ExecutorId executor) const {
    const Pulse& pulse = executors_[executor];
    if (pulse.watched || cluster_.now() < pulse.first_beat) return pulse.last_seen;
    const Duration interval = cluster_.settings.rpc.heartbeat_interval;
    return std::max(pulse.last_seen,
                    next_tick(cluster_.now(), interval, pulse.first_beat) - interval);
}

bool Heartbeats::is_healthy(ExecutorId executor) const {
    const Executor& process = cluster_.executors[executor];
    return process.alive && !process.is_frozen() &&
           !cluster_.bus.is_backed_up(executor, cluster_.settings.rpc.heartbeat_interval / 2);
}

void Heartbeats::set_beat(ExecutorId executor, Instant earliest, AlarmKind kind) {
    Pulse& pulse = executors_[executor];
    const CauseScope cause(cluster_.events, EventId::none);
    cluster_.clock.cancel(pulse.beat);
    pulse.beat = cluster_.clock.at<&Heartbeats::beat>(
        first_tick(earliest, cluster_.settings.rpc.heartbeat_interval, pulse.first_beat), this,
        executor, kind);
}

void Heartbeats::beat(ExecutorId executor) {
    Pulse& pulse = executors_[executor];
    const Executor& process = cluster_.executors[executor];
    if (!process.alive || !pulse.watched || pulse.awaiting_response) return;
    if (process.is_frozen()) {
        pulse.missed_while_frozen = true;
        return;
    }
    if (is_healthy(executor) && !cluster_.rules.may_hit_heartbeats(executor)) {
        pulse.last_seen = cluster_.now();
        pulse.failures = 0;
        return unwatch(pulse);
    }
    pulse.awaiting_response = true;
    cluster_.clock.cancel(pulse.beat);
    cluster_.bus.ask(to_driver(MessageKind::heartbeat, executor),
                     cluster_.settings.rpc.heartbeat_interval);
}

/// The sweep runs at a fixed rate, so the one that will find the executor is known in advance.
void Heartbeats::set_expiry(ExecutorId executor, AlarmKind kind) {
    const RpcSettings& rpc = cluster_.settings.rpc;
    Pulse& pulse = executors_[executor];
    const Instant sweep = next_tick(pulse.last_seen + rpc.heartbeat_timeout, rpc.timeout_interval);
    cluster_.clock.cancel(pulse.expiry);
    pulse.expiry = cluster_.clock.at<&Heartbeats::expire>(std::max(sweep, cluster_.now()), this,
                                                          executor, kind);
}

void Heartbeats::expire(ExecutorId executor) {
    cluster_.events.set_cause(executors_[executor].trouble);
    cluster_.manager.expire(executor);
}

void Heartbeats::unwatch(Pulse& pulse) {
    pulse.watched = false;
    cluster_.clock.cancel(pulse.beat);
    cluster_.clock.cancel(pulse.expiry);
}

}  // namespace stagesim
