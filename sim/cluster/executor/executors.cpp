#include "cluster/executor/executors.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"

namespace stagesim {

ExecutorId Executors::spawn(HostId host, std::int32_t cores, std::optional<Duration> warm_up) {
    const ExecutorId executor = processes_.next_id();
    Executor& process = processes_.make(executor);
    process.host = host;
    process.cores = cores;
    live_.push_back(executor);
    cluster_.bus.connect(executor);
    cluster_.backend.add(executor);
    cluster_.tasks.add(executor);
    cluster_.heartbeats.add(executor);
    cluster_.tracker_workers.add(executor);
    cluster_.fetcher.add(executor);
    cluster_.warm_up.add(executor, warm_up);
    return executor;
}

void Executors::register_with_driver(ExecutorId executor) {
    cluster_.network.review(executor);
    if (!processes_[executor].alive) return;
    cluster_.bus.ask(to_driver(MessageKind::register_executor, executor),
                     cluster_.settings.rpc.ask_timeout);
}

void Executors::on_registered(ExecutorId executor) {
    cluster_.bus.send(to_driver(MessageKind::launched_executor, executor));
}

void Executors::exit(ExecutorId executor, LossReason reason, Duration report_after) {
    if (!processes_[executor].alive) return;
    const bool noticed = !cluster_.bus.is_stalled(executor);
    const CauseScope cause(cluster_.events, vanish(executor, reason));
    if (noticed) cluster_.backend.on_disconnected(executor);
    cluster_.manager.report_exit(executor, reason, report_after);
}

EventId Executors::vanish(ExecutorId executor, LossReason reason) {
    Executor& process = processes_[executor];
    if (!std::exchange(process.alive, false)) return process.trouble;
    process.trouble = cluster_.events.emit(
        ExecutorExited{.executor = executor, .host = process.host, .reason = reason});
    if (!process.is_frozen()) process.out_since = process.trouble;
    const CauseScope cause(cluster_.events, process.trouble);
    live_.erase(std::ranges::lower_bound(live_, executor));
    cluster_.tasks.abandon_all(executor);
    cluster_.tracker_workers.forget(executor);
    cluster_.bus.close(executor);
    cluster_.heartbeats.watch(executor);
    cluster_.files.health_changed(executor);
    return process.trouble;
}

void Executors::freeze(ExecutorId executor) {
    Executor& process = processes_[executor];
    if (process.is_frozen()) {
        ++process.freezes;
        return;
    }
    cluster_.tasks.pause(executor);
    process.freezes = 1;
    cluster_.bus.note_trouble(executor);
    process.trouble = process.out_since = cluster_.events.cause();
    cluster_.heartbeats.watch(executor);
    cluster_.files.health_changed(executor);
}

void Executors::thaw(ExecutorId executor) {
    if (--processes_[executor].freezes > 0) return;
    cluster_.tasks.resume(executor);
    cluster_.bus.thaw(executor);
    cluster_.heartbeats.thaw(executor);
    cluster_.files.health_changed(executor);
}

void Executors::slow_down(ExecutorId executor, double factor) {
    slowdowns_.emplace_back(executor, factor);
    apply_slowdowns(executor);
}

void Executors::speed_up(ExecutorId executor, double factor) {
    slowdowns_.erase(std::ranges::find(slowdowns_, std::pair{executor, factor}));
    apply_slowdowns(executor);
}

void Executors::apply_slowdowns(ExecutorId executor) {
    constexpr double extreme = 1e12;
    Executor& process = processes_[executor];
    if (!process.is_frozen()) cluster_.tasks.pause(executor);
    process.slowdown = 1;
    for (const auto& [slowed, factor] : slowdowns_) {
        if (slowed != executor) continue;
        process.slowdown = std::clamp(process.slowdown * factor, 1 / extreme, extreme);
    }
    if (!process.is_frozen()) cluster_.tasks.resume(executor);
}

}  // namespace stagesim
