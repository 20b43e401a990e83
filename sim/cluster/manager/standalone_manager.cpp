#include "cluster/manager/standalone_manager.hpp"

#include <algorithm>
#include <utility>

#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

bool is_abnormal(LossReason reason) {
    return reason == LossReason::crashed || reason == LossReason::connection_reset ||
           reason == LossReason::heartbeats_failed || reason == LossReason::refused;
}

}  // namespace

StandaloneManager::StandaloneManager(RunContext& run, ManagedParts parts)
    : run_(run),
      parts_(parts),
      target_(static_cast<std::int32_t>(run.model.cluster.executors.size())),
      supplied_(target_) {
    parts.endpoint.use_manager(*this);
    parts.processes.on_exit(Callback<const ProcessExit&>::to<&StandaloneManager::on_exit>(*this));
}

void StandaloneManager::start() {
    const ClusterPlan& plan = run_.model.cluster;
    for (const PlannedExecutor& planned : plan.executors) {
        run_.events.set_cause(EventId::none);
        admit(spawn(planned));
    }
    if (plan.policy != ClusterPolicy::dynamic || plan.executors.empty()) return;
    const HostId last = plan.executors.back().host;
    vacancies_.add(
        last, plan.executors_per_host - static_cast<std::int32_t>(workers_[last].executors.size()));
}

void StandaloneManager::fail_host(HostId host, HostFailure how) {
    if (!parts_.hosts[host].up) return;
    take_down(host, how.silent);
    if (how.silent) return review_host(host);
    Worker& worker = workers_[host];
    run_.clock.cancel(worker.time_out);
    worker.reported = true;
    run_.clock.after<&StandaloneManager::report_host>(how.noticed_after, this,
                                                      HostLoss{host, how.reported_as_host});
}

void StandaloneManager::review_host(HostId host) {
    Worker& worker = workers_[host];
    if (is_reachable(host)) return run_.clock.cancel(worker.time_out);
    if (run_.clock.is_set(worker.time_out) || worker.reported) return;
    // A worker beats four times per time-out, and the master sweeps once.
    const Duration time_out = run_.settings.rpc.worker_timeout;
    const Duration interval = time_out / 4;
    const Instant phase{
        Duration{run_.random(Purpose::heartbeat_phase, host, 0).below(interval.count())}};
    const Instant last_beat = next_tick(run_.now(), interval, phase) - interval;
    worker.time_out = run_.clock.at<&StandaloneManager::time_out_worker>(
        std::max(next_tick(last_beat + time_out, time_out), run_.now()), this, host);
}

void StandaloneManager::request_total(std::int32_t executors) {
    target_ = executors;
    for (; supplied_ > target_ && !launches_.empty(); launches_.pop_back()) {
        if (run_.clock.is_set(launches_.back())) --supplied_;
        run_.clock.cancel(launches_.back());
    }
    top_up(run_.model.scenario.cluster.startup_time, HostId::none);
}

void StandaloneManager::give_up(ExecutorId executor) {
    if (std::exchange(members_[executor].wanted, false)) --supplied_;
    STAGESIM_ASSERT(supplied_ >= 0);
}

void StandaloneManager::kill(ExecutorId executor, LossReason reason) {
    run_.clock.soon<&StandaloneManager::carry_out_kill>(this, Ending{executor, reason});
}

void StandaloneManager::kill_and_replace(ExecutorId executor) {
    parts_.processes.vanish(executor, LossReason::heartbeat_timeout);
    write_off(executor, LossReason::heartbeat_timeout, false);
}

ExecutorId StandaloneManager::spawn(const PlannedExecutor& planned) {
    if (!parts_.hosts[planned.host].up) {
        workers_[planned.host].reported = false;
        workers_[planned.host].time_out = {};
        parts_.hosts.boot(planned.host);
    }
    const ExecutorId executor =
        parts_.processes.spawn(planned.host, planned.cores, planned.warm_up);
    workers_[planned.host].executors.push_back(executor);
    return executor;
}

void StandaloneManager::admit(ExecutorId executor) {
    const Executor& process = parts_.executors[executor];
    parts_.endpoint.admit(executor, {process.host, process.cores});
    parts_.processes.review_connection(executor);
}

bool StandaloneManager::replaces_losses() const {
    return run_.model.scenario.cluster.replace_after.has_value();
}

/// `vacated` has just got room for one more, if it is not none.
void StandaloneManager::top_up(Duration delay, HostId vacated) {
    for (; supplied_ < target_; ++supplied_) {
        const Alarm alarm = run_.clock.after<&StandaloneManager::launch>(
            delay, this, std::exchange(vacated, HostId::none));
        if (run_.model.cluster.policy == ClusterPolicy::dynamic) launches_.push_back(alarm);
    }
    if (vacated != HostId::none) vacancies_.add(vacated);
}

void StandaloneManager::launch(HostId vacated) {
    const ClusterPlan& plan = run_.model.cluster;
    if (vacated != HostId::none) vacancies_.add(vacated);
    HostId host = vacancies_.take([this](HostId candidate) { return is_usable(candidate); });
    if (host == HostId::none) {
        host = parts_.hosts.next_id();
        vacancies_.add(host, plan.executors_per_host - 1);
    }
    parts_.processes.register_with_driver(spawn({.host = host, .cores = plan.cores}));
}

bool StandaloneManager::is_reachable(HostId host) const {
    const Network::Cut* cut = parts_.network.cut_between({.host = host}, driver_address);
    return parts_.hosts[host].up && (cut == nullptr || cut->resets);
}

bool StandaloneManager::is_usable(HostId host) const {
    return is_reachable(host) && !parts_.hosts[host].doomed &&
           !parts_.endpoint.driver().is_excluded(host);
}

void StandaloneManager::on_exit(const ProcessExit& exit) {
    run_.clock.after<&StandaloneManager::hear_of_exit>(exit.noticed_after, this,
                                                       Ending{exit.executor, exit.reason});
}

void StandaloneManager::carry_out_kill(Ending ending) {
    if (is_reachable(parts_.executors[ending.executor].host))
        parts_.processes.exit(ending.executor, ending.reason);
}

void StandaloneManager::hear_of_exit(Ending ending) {
    if (members_[ending.executor].written_off) return;
    // A worker that is cut off reports nothing; a time-out will find the executor.
    if (!is_reachable(parts_.executors[ending.executor].host)) return;
    write_off(ending.executor, ending.reason, false);
    if (!is_abnormal(ending.reason)) return;
    const std::int32_t limit = run_.settings.max_executor_retries;
    if (++abnormal_exits_ < limit || limit < 0 || !parts_.executors.live().empty()) return;
    run_.events.set_cause(std::max(run_.events.cause(), parts_.endpoint.last_removal()));
    parts_.application.fail_application(Reason::executor_failures);
}

void StandaloneManager::write_off(ExecutorId executor, LossReason reason, bool host_lost) {
    if (std::exchange(members_[executor].written_off, true)) return;
    const HostId host = parts_.executors[executor].host;
    std::erase(workers_[host].executors, executor);
    parts_.endpoint.remove(executor, reason, host_lost);

    if (!members_[executor].wanted) return vacancies_.add(host);
    if (!replaces_losses()) return;
    give_up(executor);
    top_up(run_.model.scenario.cluster.replace_after.value(), host);
}

void StandaloneManager::take_down(HostId host, bool silently) {
    parts_.hosts.fail(host, silently, run_.events.cause());
    for (const ExecutorId executor : workers_[host].executors) {
        if (!silently) parts_.bus.hang_up(executor);
        parts_.processes.vanish(executor, LossReason::host_lost);
    }
    parts_.processes.note_health_change(host);
}

void StandaloneManager::time_out_worker(HostId host) {
    workers_[host].reported = true;
    // A worker that was only cut off is not taken back, and its executors are lost with it.
    if (parts_.hosts[host].up) take_down(host, true);
    report_host({host, true});
}

void StandaloneManager::report_host(HostLoss loss) {
    for (const ExecutorId executor : executors_on(loss.host)) {
        if (!parts_.executors[executor].alive)
            write_off(executor, LossReason::host_lost, loss.reported_as_host);
    }
    if (loss.reported_as_host) parts_.endpoint.remove_host(loss.host);
}

}  // namespace stagesim
