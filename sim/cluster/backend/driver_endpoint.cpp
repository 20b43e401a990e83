#include "cluster/backend/driver_endpoint.hpp"

#include "cluster/cluster.hpp"

namespace stagesim {
namespace {

/// The cluster manager absolves the application of the other losses.
bool counts_against_tasks(LossReason reason, bool host_lost) {
    return !host_lost &&
           (reason == LossReason::crashed || reason == LossReason::host_lost ||
            reason == LossReason::heartbeat_timeout || reason == LossReason::connection_reset);
}

}  // namespace

class DriverEndpoint::ClusterOffer final : public Offers {
public:
    explicit ClusterOffer(DriverEndpoint& endpoint)
        : endpoint_(endpoint),
          random_(endpoint.cluster_.seed, Purpose::offer_order, endpoint.launches_) {
        if (endpoint.cluster_.model.scenario.cluster.offer_order == OfferOrder::by_id) {
            by_id_ = endpoint.idle_.by_id();
        }
    }

    [[nodiscard]] bool includes(ExecutorId executor) const override {
        return endpoint_.is_active(executor);
    }
    [[nodiscard]] std::size_t size() const override { return endpoint_.idle_.size(); }

    WorkerOffer take(std::size_t position) override {
        const ExecutorId executor =
            by_id_.empty() ? endpoint_.idle_.deal(random_) : by_id_[position];
        endpoint_.offered_.push_back(executor);
        const ExecutorData& data = endpoint_.executors_[executor];
        return {executor, data.active ? data.free_cores : 0};
    }

private:
    DriverEndpoint& endpoint_;
    Random random_;
    std::vector<ExecutorId> by_id_;
};

void DriverEndpoint::add(ExecutorId executor) {
    executors_.make(executor);
    idle_.add(executor);
}

void DriverEndpoint::on_register(const Envelope& request) {
    const ExecutorId executor = request.message.from;
    if (executors_[executor].disconnected || cluster_.manager.has_written_off(executor)) return;
    if (cluster_.driver.is_excluded(cluster_.executors[executor].host)) {
        cluster_.bus.send(to_executor(MessageKind::stop_executor, executor));
        return;
    }
    register_executor(executor);
    cluster_.bus.reply(request.ask, to_executor(MessageKind::registered_executor, executor));
}

void DriverEndpoint::register_executor(ExecutorId executor) {
    const Executor& process = cluster_.executors[executor];
    executors_[executor].registered = true;
    executors_[executor].active = true;
    ++active_count_;
    cluster_.events.emit_cause(
        ExecutorAdded{.executor = executor, .host = process.host, .cores = process.cores});
    cluster_.driver.executor_added(executor, process.host);
    cluster_.heartbeats.start(executor);
    cluster_.manager.on_registered();
}

void DriverEndpoint::on_launched(ExecutorId executor) {
    if (!executors_[executor].registered) return;
    executors_[executor].free_cores = cluster_.executors[executor].cores;
    offer(executor);
}

void DriverEndpoint::on_status_update(const Envelope& envelope) {
    const Message& message = envelope.message;
    if (message.state == TaskState::running) return cluster_.driver.task_running(message.task);

    const TaskReport& report = envelope.report;
    const EventId reported{cluster_.events.count()};
    const bool heard = cluster_.driver.task_reported(message.task, report.result.outcome);
    if (heard) cluster_.events.set_cause(reported);
    ExecutorData& data = executors_[message.from];
    // The result is decoded on another thread, so the core is offered before the outcome is known.
    if (data.registered) {
        data.free_cores += cluster_.settings.task_cpus;
        offer(message.from);
    }
    if (!heard) return;
    if (report.result.outcome == TaskOutcome::fetch_failed) {
        executors_[report.result.map_executor].blamed = cluster_.now();
    }
    cluster_.events.set_cause(report.failure != EventId::none ? report.failure : reported);
    cluster_.driver.task_result(report.result);
    if (data.pending == LossReason::recorded_removal) [[unlikely]]
        leave_if_drained(message.from);
}

void DriverEndpoint::on_decommissioning(ExecutorId executor, bool whole_host) {
    ExecutorData& data = executors_[executor];
    if (!data.active) return;
    data.decommissioning = true;
    data.whole_host = whole_host;
    deactivate(executor);
    cluster_.events.emit_cause(ExecutorDecommissioning{
        .executor = executor, .host = cluster_.executors[executor].host, .whole_host = whole_host});
    cluster_.driver.executor_decommissioning(executor, whole_host);
    cluster_.ticks.note_input();
}

void DriverEndpoint::on_disconnected(ExecutorId executor) {
    executors_[executor].disconnected = true;
    deactivate(executor);
}

void DriverEndpoint::remove(ExecutorId executor, LossReason reason, bool host_lost) {
    ExecutorData& data = executors_[executor];
    if (!std::exchange(data.registered, false)) return;
    if (data.pending != LossReason::none) {
        reason = data.pending;
    } else if (data.decommissioning) {
        reason = LossReason::decommissioned;
    }
    deactivate(executor);
    cluster_.heartbeats.stop(executor);
    const CauseScope cause(cluster_.events, cluster_.events.cause());
    last_removal_ = cluster_.events.emit_cause(ExecutorRemoved{
        .executor = executor, .host = cluster_.executors[executor].host, .reason = reason});
    // In the recorded run nothing needed its outputs any more; here tasks may lie differently.
    if (reason == LossReason::recorded_removal && !cluster_.settings.shuffle.service) return;
    cluster_.driver.executor_lost({.executor = executor,
                                   .decommissioned = data.decommissioning,
                                   .host_lost = data.decommissioning ? data.whole_host : host_lost,
                                   .caused_by_app = counts_against_tasks(reason, host_lost)});
    cluster_.ticks.note_input();
}

void DriverEndpoint::kill(ExecutorId executor, LossReason reason) {
    ExecutorData& data = executors_[executor];
    if (!data.registered || data.pending != LossReason::none) return;
    if (!data.decommissioning) data.pending = reason;
    // Exclusion can ask in the middle of an offer, while the idle executors are being dealt.
    if (std::exchange(data.active, false)) --active_count_;
    cluster_.clock.soon<&DriverEndpoint::note_room>(this, executor);
    cluster_.manager.kill_soon(executor, reason);
}

void DriverEndpoint::release_idle(ExecutorId executor) {
    cluster_.manager.give_up(executor);
    if (!cluster_.settings.decommission.enabled) return kill(executor, LossReason::idle);
    executors_[executor].pending = LossReason::idle;
    on_decommissioning(executor, false);
    cluster_.bus.send(to_executor(MessageKind::decommission_executor, executor));
}

void DriverEndpoint::drain(ExecutorId executor) {
    if (!executors_[executor].active) return;
    executors_[executor].pending = LossReason::recorded_removal;
    deactivate(executor);
    leave_if_drained(executor);
}

void DriverEndpoint::offer_all() {
    if (!offering_) return;
    ClusterOffer offers(*this);
    cluster_.driver.resource_offers(offers);
    idle_.undo_deal();
    for (const ExecutorId executor : offered_) note_room(executor);
    offered_.clear();
}

bool DriverEndpoint::has_written_off(ExecutorId executor) const {
    const ExecutorData& data = executors_[executor];
    // A heartbeat registers a blamed executor's block manager again.
    return !data.registered || data.blamed >= cluster_.heartbeats.last_seen(executor);
}

void DriverEndpoint::launch_task(const TaskLaunched& launch, bool writes_shuffle) {
    ++launches_;
    most_attempts_ = std::max({most_attempts_, launch.attempt + 1, launch.stage_attempt + 1});
    executors_[launch.executor].free_cores -= cluster_.settings.task_cpus;
    cluster_.ticks.note_input();
    Envelope& envelope = cluster_.bus.send({.message = MessageKind::launch_task,
                                            .from = ExecutorId::driver,
                                            .to = launch.executor,
                                            .task = launch.task,
                                            .stage = launch.stage,
                                            .partition = launch.partition});
    envelope.description = {.stage_id = launch.stage_id,
                            .stage_attempt = launch.stage_attempt,
                            .attempt = launch.attempt,
                            .epoch = launch.epoch,
                            .writes_shuffle = writes_shuffle};
}

void DriverEndpoint::kill_task(const TaskKillRequested& kill) {
    if (!executors_[kill.executor].registered) return;
    Message message = to_executor(MessageKind::kill_task, kill.executor);
    message.task = kill.task;
    cluster_.bus.send(message);
}

void DriverEndpoint::revive_offers() {
    cluster_.ticks.note_input();
    if (!cluster_.clock.is_set(revive_)) {
        revive_ = cluster_.clock.soon<&DriverEndpoint::offer_all>(this);
    }
}

void DriverEndpoint::set_timer(const TimerSet& timer) {
    cluster_.clock.after<&DriverEndpoint::fire_timer>(timer.delay, this, timer.timer);
}

void DriverEndpoint::kill_executors(const ExecutorKillRequested& kill) {
    if (kill.executor != ExecutorId::none) return this->kill(kill.executor, LossReason::excluded);
    for (const ExecutorId executor : cluster_.manager.executors_on(kill.host)) {
        this->kill(executor, LossReason::excluded);
    }
}

void DriverEndpoint::deactivate(ExecutorId executor) {
    if (std::exchange(executors_[executor].active, false)) --active_count_;
    note_room(executor);
}

void DriverEndpoint::offer(ExecutorId executor) {
    const ExecutorData& data = executors_[executor];
    if (data.active && offering_) cluster_.driver.resource_offer({executor, data.free_cores});
    note_room(executor);
    cluster_.ticks.note_input();
}

void DriverEndpoint::note_room(ExecutorId executor) {
    const ExecutorData& data = executors_[executor];
    idle_.set(executor, data.active && data.free_cores >= cluster_.settings.task_cpus);
}

void DriverEndpoint::leave_if_drained(ExecutorId executor) {
    if (executors_[executor].free_cores == cluster_.executors[executor].cores) {
        remove(executor, LossReason::recorded_removal);
    }
}

void DriverEndpoint::fire_timer(TimerId timer) {
    cluster_.driver.timer_fired(timer);
}

}  // namespace stagesim
