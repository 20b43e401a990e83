#include "cluster/rpc/rpc_bus.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

/// TCP doubles its wait after each loss, and Linux tries 15 times.
Duration retransmission_delay(Random random, const NetworkSpec& network) {
    constexpr int max_retransmissions = 15;
    constexpr Duration longest_wait = std::chrono::seconds(120);
    Duration total{};
    Duration wait = network.retransmit_after;
    for (int i = 0; i < max_retransmissions && random.chance(network.packet_loss); ++i) {
        total += wait;
        wait = std::min(2 * wait, longest_wait);
    }
    return total;
}

}  // namespace

RpcBus::RpcBus(Cluster& cluster) : cluster_(cluster), events_(cluster.events) {
    const NetworkSpec& network = cluster.model.scenario.network;
    const auto* constant = std::get_if<Duration>(&network.latency);
    if (constant != nullptr && network.packet_loss == 0 &&
        cluster.model.faults.message_rules.empty()) {
        fixed_latency_ = *constant;
    }
}

void RpcBus::ask(const Message& request, Duration time_out) {
    Envelope& envelope = send(request);
    OpenAsk& ask = asks_.take();
    ask.request = envelope.message;
    envelope.ask = {&ask, ask.request.id};
    const CauseScope cause(events_, envelope.sent);
    ask.time_out = cluster_.clock.after<&RpcBus::time_out>(time_out, this, &ask);
}

void RpcBus::reply(AskRef ask, const Message& message, MapStatuses::Shared statuses,
                   std::int64_t bytes) {
    Envelope& envelope = send(message, bytes);
    envelope.ask = ask;
    envelope.statuses = std::move(statuses);
}

void RpcBus::set_stalled(ExecutorId executor, bool stalled) {
    if (std::exchange(connections_[executor].stalled, stalled) == stalled) return;
    if (stalled) {
        note_trouble(executor);
        return cluster_.heartbeats.watch(executor);
    }
    cluster_.clock.soon<&RpcBus::release_held>(this, Lane{executor, up});
    cluster_.clock.soon<&RpcBus::release_held>(this, Lane{executor, down});
}

void RpcBus::thaw(ExecutorId executor) {
    cluster_.clock.soon<&RpcBus::release_held>(this, Lane{executor, down});
    for (const AskRef& overdue : std::exchange(backlogs_.make(executor).overdue, {})) {
        if (overdue.ask->request.id != overdue.request) continue;
        overdue.ask->time_out =
            cluster_.clock.after<&RpcBus::time_out>(Duration{1}, this, overdue.ask);
    }
}

void RpcBus::close(ExecutorId executor) {
    Connection& connection = connections_[executor];
    note_trouble(executor);
    connection.reset |= connection.stalled;
    if (!backlogs_.holds(executor)) return;
    for (const std::int32_t direction : {up, down}) {
        connection.directions[direction].held_count = 0;
        for (Envelope* envelope : std::exchange(backlogs_[executor].held[direction], {})) {
            connection.reset = connection.reset || direction == up;  // Keep the order: no gaps.
            drop(*envelope, DropReason::connection_closed);
        }
    }
}

void RpcBus::expect(const Envelope* envelope, Lead lead) const {
    const Message& message = envelope->message;
    const ExecutorId executor = executor_end(message);
    if (message.message == MessageKind::launch_task) cluster_.tasks.expect_launch(executor, lead);
    const bool is_status = message.message == MessageKind::status_update;
    if (lead == Lead::near) {
        if (is_status && message.state != TaskState::running)
            cluster_.driver.expect_result(message.task);
        return;
    }
    prefetch(&envelope->report);
    expect_use(executor);
    if (!is_status) return;
    cluster_.backend.expect_report(executor);
    cluster_.driver.expect_report(message.task, executor);
}

bool RpcBus::is_backed_up(ExecutorId executor, Duration patience) const {
    const Connection& connection = connections_[executor];
    const auto is_late = [&](const Direction& direction) {
        return direction.held_count > 0 || direction.last_arrival > cluster_.now() + patience;
    };
    return connection.stalled || std::ranges::any_of(connection.directions, is_late);
}

void RpcBus::transmit(Envelope& envelope, Lane lane, std::int64_t bytes) {
    const CauseScope cause(events_, envelope.sent);
    Direction& direction = connections_[lane.executor].directions[lane.direction];
    const std::uint32_t index = direction.sent++;
    const std::optional<Duration> travel =
        fixed_latency_ ? fixed_latency_ : travel_time(envelope, index);
    if (!travel) return;

    Instant arrival = std::max(direction.last_arrival, cluster_.now() + *travel);
    if (bytes > 0) arrival += transfer_time(bytes, cluster_.model.scenario.network.bandwidth);
    direction.last_arrival = std::min(arrival, Clock::beyond_the_end);
    ++in_flight_;
    cluster_.clock.at<&RpcBus::arrive>(arrival, this, &envelope, AlarmKind::delivery);
    // Heartbeats share the connection, so they are held up too.
    if (arrival - cluster_.now() > cluster_.settings.rpc.heartbeat_interval) [[unlikely]] {
        const EventId trouble = connections_[lane.executor].trouble;
        if (trouble != EventId::none) events_.set_cause(trouble);
        cluster_.heartbeats.watch(lane.executor);
    }
}

std::optional<Duration> RpcBus::travel_time(Envelope& envelope, std::uint32_t index) {
    const NetworkSpec& network = cluster_.model.scenario.network;
    const Lane lane = lane_of(envelope.message);
    const std::uint64_t key = (index_of(lane.executor) * 2 + lane.direction) << 32 | index;
    Duration travel = Random(cluster_.seed, Purpose::latency, key).draw(network.latency);
    if (network.packet_loss > 0) {
        travel += retransmission_delay(Random(cluster_.seed, Purpose::packet_loss, key), network);
    }
    if (cluster_.model.faults.message_rules.empty()) return travel;
    const std::optional<Duration> delay = cluster_.rules.judge(envelope.message, key);
    if (!delay) {
        events_.set_cause(drop(envelope, DropReason::fault));
        dropped_.push_back({envelope.message, cluster_.now(), events_.cause()});
    }
    if (events_.cause() != envelope.sent) note_trouble(lane.executor);
    return delay ? std::optional(travel + *delay) : std::nullopt;
}

void RpcBus::note_trouble(ExecutorId executor) {
    connections_[executor].trouble = events_.cause();
    connections_[executor].ever_troubled = true;
}

void RpcBus::arrive(Envelope* envelope) {
    --in_flight_;
    const Lane lane = lane_of(envelope->message);
    Connection& connection = connections_[lane.executor];
    if (!connection.ever_troubled) [[likely]]
        return deliver(*envelope);
    if (connection.reset || (lane.direction == down && !cluster_.executors[lane.executor].alive)) {
        events_.set_cause(cluster_.executors[lane.executor].trouble);
        drop(*envelope, DropReason::connection_closed);
        return;
    }
    Direction& direction = connection.directions[lane.direction];
    if (direction.held_count == 0 && !is_blocked(lane)) return deliver(*envelope);
    ++direction.held_count;
    backlogs_.make(lane.executor).held[lane.direction].push_back(envelope);
}

bool RpcBus::is_blocked(Lane lane) const {
    return connections_[lane.executor].stalled ||
           (lane.direction == down && cluster_.executors[lane.executor].is_frozen());
}

/// One message a step, like any other arrival.
void RpcBus::release_held(Lane lane) {
    Direction& direction = connections_[lane.executor].directions[lane.direction];
    if (direction.held_count == 0 || is_blocked(lane)) return;
    std::list<Envelope*>& held = backlogs_[lane.executor].held[lane.direction];
    Envelope& envelope = *held.front();
    held.pop_front();
    if (--direction.held_count > 0) cluster_.clock.soon<&RpcBus::release_held>(this, lane);
    events_.set_cause(envelope.sent);
    deliver(envelope);
}

void RpcBus::deliver(Envelope& envelope) {
    events_.emit_cause(MessageDelivered{envelope.message});
    const bool is_reply =
        envelope.ask.ask != nullptr && envelope.message.from == ExecutorId::driver;
    if (!is_reply || settle(envelope.ask)) cluster_.route(envelope);
    envelopes_.give_back(envelope);
}

EventId RpcBus::drop(Envelope& envelope, DropReason reason) {
    const EventId event = events_.emit(MessageDropped{envelope.message, reason});
    envelopes_.give_back(envelope);
    return event;
}

/// Ends an ask. False if it was over already.
bool RpcBus::settle(AskRef ask) {
    if (ask.ask->request.id != ask.request) return false;
    cluster_.clock.cancel(ask.ask->time_out);
    ask.ask->request.id = MessageId::none;
    asks_.give_back(*ask.ask);
    return true;
}

void RpcBus::time_out(OpenAsk* ask) {
    const Message request = ask->request;
    const Executor& asker = cluster_.executors[request.from];
    if (asker.alive && asker.is_frozen()) {
        return backlogs_.make(request.from).overdue.push_back({ask, request.id});
    }
    settle({ask, request.id});
    if (!asker.alive) return;
    const EventId trouble = connections_[request.from].trouble;
    if (trouble > events_.cause() ||
        (trouble != EventId::none && is_backed_up(request.from, Duration{}))) {
        events_.set_cause(trouble);
    }
    events_.emit_cause(
        AskTimedOut{.id = request.id, .message = request.message, .executor = request.from});
    cluster_.route_time_out(request);
}

}  // namespace stagesim
