#include "cluster/manager/cluster_manager.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

bool is_abnormal(LossReason reason) {
    return reason == LossReason::crashed || reason == LossReason::connection_reset ||
           reason == LossReason::heartbeats_failed || reason == LossReason::refused;
}

}  // namespace

ClusterManager::ClusterManager(Cluster& cluster)
    : cluster_(cluster),
      target_(static_cast<std::int32_t>(cluster.model.cluster.executors.size())),
      supplied_(target_) {}

void ClusterManager::start() {
    const std::vector<PlannedExecutor>& planned = cluster_.model.cluster.executors;
    for (std::int32_t position = 0; position < std::ssize(planned); ++position) {
        cluster_.events.set_cause(EventId::none);
        if (planned[position].added == Duration{}) {
            add_planned(position);
        } else {
            cluster_.clock.at<&ClusterManager::add_planned>(Instant{planned[position].added}, this,
                                                            position);
        }
    }
    if (cluster_.model.cluster.policy != ClusterPolicy::dynamic || planned.empty()) return;
    const HostId last = planned.back().host;
    const auto taken = static_cast<std::int32_t>(hosts_[last].executors.size());
    vacancies_.push_back({last, cluster_.model.cluster.executors_per_host - taken});
}

void ClusterManager::set_target(std::int32_t executors) {
    target_ = executors;
    for (; supplied_ > target_ && !launches_.empty(); launches_.pop_back()) {
        if (cluster_.clock.is_set(launches_.back())) --supplied_;
        cluster_.clock.cancel(launches_.back());
    }
    top_up(cluster_.model.scenario.cluster.startup_time, HostId::none);
}

void ClusterManager::give_up(ExecutorId executor) {
    if (std::exchange(members_[executor].wanted, false)) --supplied_;
}

void ClusterManager::report_exit(ExecutorId executor, LossReason reason, Duration delay) {
    cluster_.clock.after<&ClusterManager::deliver_report>(delay, this, Exit{executor, reason});
}

void ClusterManager::kill_soon(ExecutorId executor, LossReason reason) {
    cluster_.clock.soon<&ClusterManager::kill>(this, Exit{executor, reason});
}

void ClusterManager::expire(ExecutorId executor) {
    cluster_.executors.vanish(executor, LossReason::heartbeat_timeout);
    write_off(executor, LossReason::heartbeat_timeout, false);
}

void ClusterManager::kill_host(HostId host, const Fault& how) {
    Host& machine = hosts_[host];
    if (!std::exchange(machine.up, false)) return;
    machine.silent = how.silent;
    machine.death = cluster_.events.cause();
    for (const ExecutorId executor : machine.executors) {
        if (!how.silent) cluster_.backend.on_disconnected(executor);
        cluster_.executors.vanish(executor, LossReason::host_lost);
    }
    cluster_.files.health_changed(host);
    if (how.silent) return review_worker(host);
    cluster_.clock.cancel(machine.time_out);
    machine.reported = true;
    cluster_.clock.after<&ClusterManager::report_host>(how.detected_after, this,
                                                       HostLoss{host, how.host_lost});
}

void ClusterManager::review_worker(HostId host) {
    Host& machine = hosts_[host];
    if (is_reachable(host)) return cluster_.clock.cancel(machine.time_out);
    if (cluster_.clock.is_set(machine.time_out) || machine.reported) return;
    // A worker beats four times per time-out, and the master sweeps once.
    const Duration time_out = cluster_.settings.rpc.worker_timeout;
    const Duration interval = time_out / 4;
    Random random(cluster_.seed, Purpose::heartbeat_phase, host, 0);
    const Instant phase{Duration{random.below(interval.count())}};
    const Instant last_beat = next_tick(cluster_.now(), interval, phase) - interval;
    machine.time_out = cluster_.clock.at<&ClusterManager::time_out_worker>(
        next_tick(last_beat + time_out, time_out), this, host);
}

std::vector<ExecutorId> ClusterManager::executors_on(HostId host) const {
    return hosts_.holds(host) ? hosts_[host].executors : std::vector<ExecutorId>{};
}

ExecutorId ClusterManager::spawn(HostId host, std::int32_t cores, std::optional<Duration> warm_up) {
    Host& machine = hosts_.make(host);
    if (!machine.up) {
        // Only a recorded cluster brings a host back.
        machine = {.up = true, .executors = std::move(machine.executors)};
        cluster_.faults.on_new_host(host);
    }
    const ExecutorId executor = cluster_.executors.spawn(host, cores, warm_up);
    members_.make(executor);
    machine.executors.push_back(executor);
    return executor;
}

void ClusterManager::add_planned(std::int32_t position) {
    const PlannedExecutor& planned = cluster_.model.cluster.executors[position];
    const ExecutorId executor = spawn(planned.host, planned.cores, planned.warm_up);
    ++planned_added_;
    if (planned.removed) {
        cluster_.clock.at<&ClusterManager::drain_planned>(
            std::max(Instant{*planned.removed}, cluster_.now()), this, executor);
    }
    cluster_.backend.register_executor(executor);
    cluster_.backend.on_launched(executor);
    cluster_.network.review(executor);
}

void ClusterManager::drain_planned(ExecutorId executor) {
    // The last one stays: a job that runs later than recorded must not starve.
    if (more_are_planned() || cluster_.backend.active_count() > 1) cluster_.backend.drain(executor);
}

bool ClusterManager::more_are_planned() const {
    return planned_added_ < std::ssize(cluster_.model.cluster.executors);
}

void ClusterManager::top_up(Duration delay, HostId vacated) {
    for (; supplied_ < target_; ++supplied_) {
        const Alarm alarm = cluster_.clock.after<&ClusterManager::launch>(
            delay, this, std::exchange(vacated, HostId::none));
        if (cluster_.model.cluster.policy == ClusterPolicy::dynamic) launches_.push_back(alarm);
    }
    if (vacated != HostId::none) vacancies_.push_back({vacated});
}

void ClusterManager::launch(HostId vacated) {
    cluster_.executors.register_with_driver(spawn(place(vacated), cluster_.model.cluster.cores));
}

HostId ClusterManager::place(HostId vacated) {
    if (vacated != HostId::none) vacancies_.push_back({vacated});
    for (; !vacancies_.empty(); vacancies_.pop_back()) {
        auto& [host, places] = vacancies_.back();
        if (places > 0 && is_reachable(host) && !is_doomed(host) &&
            !cluster_.driver.is_excluded(host)) {
            --places;
            return host;
        }
    }
    vacancies_.push_back({hosts_.next_id(), cluster_.model.cluster.executors_per_host - 1});
    return vacancies_.back().host;
}

bool ClusterManager::is_reachable(HostId host) const {
    const Network::Cut* cut = cluster_.network.cut_between({.host = host}, driver_address);
    return hosts_[host].up && (cut == nullptr || cut->resets);
}

void ClusterManager::kill(Exit exit) {
    if (is_reachable(cluster_.executors[exit.executor].host)) {
        cluster_.executors.exit(exit.executor, exit.reason);
    }
}

void ClusterManager::deliver_report(Exit exit) {
    if (members_[exit.executor].written_off) return;
    // A worker that is cut off reports nothing; a time-out will find the executor.
    if (!is_reachable(cluster_.executors[exit.executor].host)) return;
    write_off(exit.executor, exit.reason, false);
    if (!is_abnormal(exit.reason)) return;
    const std::int32_t limit = cluster_.settings.max_executor_retries;
    if (++abnormal_exits_ >= limit && limit >= 0 && cluster_.executors.live().empty()) {
        if (cluster_.backend.last_removal() > cluster_.events.cause()) {
            cluster_.events.set_cause(cluster_.backend.last_removal());
        }
        cluster_.jobs.fail_application(Reason::executor_failures);
    }
}

void ClusterManager::write_off(ExecutorId executor, LossReason reason, bool host_lost) {
    Member& member = members_[executor];
    if (std::exchange(member.written_off, true)) return;
    const HostId host = cluster_.executors[executor].host;
    std::erase(hosts_[host].executors, executor);
    cluster_.backend.remove(executor, reason, host_lost);

    const std::optional<Duration>& replace_after = cluster_.model.scenario.cluster.replace_after;
    if (!member.wanted) return vacancies_.push_back({host});
    // A recording has its replacements in it, unless a fault has landed differently this time.
    const bool recorded = cluster_.model.cluster.policy == ClusterPolicy::recorded;
    if (!replace_after || (recorded && (more_are_planned() || cluster_.backend.active_count() > 0)))
        return;
    give_up(executor);
    top_up(*replace_after, host);
}

void ClusterManager::time_out_worker(HostId host) {
    // A worker that was only cut off is not taken back, and its executors are lost with it.
    Host& machine = hosts_[host];
    machine.reported = true;
    if (std::exchange(machine.up, false)) {
        machine.silent = true;
        machine.death = cluster_.events.cause();
        for (const ExecutorId executor : machine.executors) {
            cluster_.executors.vanish(executor, LossReason::host_lost);
        }
        cluster_.files.health_changed(host);
    }
    report_host({host, true});
}

void ClusterManager::report_host(HostLoss loss) {
    for (const ExecutorId executor : executors_on(loss.host)) {
        if (cluster_.executors[executor].alive) continue;
        write_off(executor, LossReason::host_lost, loss.reported_as_such);
    }
    if (!loss.reported_as_such) return;
    cluster_.events.emit_cause(HostRemoved{.host = loss.host});
    cluster_.driver.worker_removed(loss.host);
}

}  // namespace stagesim
