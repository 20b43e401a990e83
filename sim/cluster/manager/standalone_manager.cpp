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

/// The master takes the executors off its books at once, but looks for other places for them only
/// when something else happens, which at the latest is the worker's death.
void StandaloneManager::give_notice(HostId host) {
    parts_.hosts.doom(host);
    if (!run_.settings.decommission.enabled || !replaces_losses()) return;
    workers_[host].had_notice = true;
    for (const ExecutorId executor : workers_[host].executors) give_up(executor);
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
    // The master was there long before the application.
    const Instant first_sweep{-Duration{run_.random(Purpose::sweep_phase).below(time_out.count())}};
    const Instant sweep = next_tick(last_beat + time_out, time_out, first_sweep);
    worker.time_out =
        run_.clock.at<&StandaloneManager::time_out_worker>(std::max(sweep, run_.now()), this, host);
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
    parts_.processes.terminate(executor, LossReason::heartbeat_timeout);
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

/// Another takes its place, if the application still wants one.
void StandaloneManager::free_place_of(ExecutorId executor) {
    if (std::exchange(members_[executor].place_freed, true)) return;
    const HostId host = parts_.executors[executor].host;
    if (!members_[executor].wanted) return vacancies_.add(host);
    if (!replaces_losses()) return;
    const Duration delay = run_.model.scenario.cluster.replace_after.value();
    give_up(executor);
    // On a host that is there the process starts at once, and the delay is its own start-up.
    if (supplied_ < target_ && is_usable(host)) {
        abnormal_exits_ = 0;
        starting_until_ = run_.now() + delay;
    }
    top_up(delay, host);
}

void StandaloneManager::launch(HostId vacated) {
    abnormal_exits_ = 0;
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
    const ExecutorId executor = ending.executor;
    if (!is_reachable(parts_.executors[executor].host)) return;
    parts_.processes.terminate(executor, ending.reason);
    free_place_of(executor);
}

void StandaloneManager::hear_of_exit(Ending ending) {
    if (members_[ending.executor].written_off) return;
    // A worker that is cut off reports nothing; a time-out will find the executor.
    if (!is_reachable(parts_.executors[ending.executor].host)) return;
    // The master gives up on an application before it looks for a replacement.
    const bool gives_up = is_abnormal(ending.reason) && is_one_exit_too_many();
    write_off(ending.executor, ending.reason, false);
    if (!gives_up) return;
    run_.events.set_cause(std::max(run_.events.cause(), parts_.endpoint.last_removal()));
    parts_.application.fail_application(Reason::executor_failures);
}

bool StandaloneManager::is_one_exit_too_many() {
    const std::int32_t limit = run_.settings.max_executor_retries;
    const bool any_runs = !parts_.executors.live().empty() || run_.now() < starting_until_;
    return ++abnormal_exits_ >= limit && limit >= 0 && !any_runs;
}

void StandaloneManager::write_off(ExecutorId executor, LossReason reason, bool host_lost) {
    if (std::exchange(members_[executor].written_off, true)) return;
    Worker& worker = workers_[parts_.executors[executor].host];
    std::erase(worker.executors, executor);
    if (parts_.executors[executor].alive) worker.lingering.push_back(executor);
    parts_.endpoint.remove(executor, reason, host_lost);
    free_place_of(executor);
}

void StandaloneManager::take_down(HostId host, bool silently) {
    parts_.hosts.fail(host, silently, run_.events.cause());
    for (const ExecutorId executor : workers_[host].executors) {
        if (!silently) parts_.bus.hang_up(executor);
        parts_.processes.vanish(executor, LossReason::host_lost);
    }
    for (const ExecutorId executor : std::exchange(workers_[host].lingering, {}))
        parts_.processes.vanish(executor, LossReason::host_lost);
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
    if (std::exchange(workers_[loss.host].had_notice, false))
        top_up(run_.model.scenario.cluster.replace_after.value(), HostId::none);
}

}  // namespace stagesim
