#pragma once

#include <array>
#include <list>
#include <vector>

#include "cluster/clock.hpp"
#include "cluster/per_id.hpp"
#include "cluster/rpc/envelope.hpp"
#include "kernel/recycler.hpp"

namespace stagesim {

struct Cluster;

struct OpenAsk {
    Message request;  ///< Its id is none once the ask is over.
    Alarm time_out;
};

/// Carries every message between the driver and the executors. Each executor has one connection,
/// which is first in, first out in each direction. Nothing is retried and nobody reconnects.
class RpcBus {
public:
    struct Dropped {
        Message message;
        Instant time;
        EventId event;
    };

    explicit RpcBus(Cluster& cluster);

    void connect(ExecutorId executor) { connections_.make(executor); }

    /// One way. The caller may then fill in what else the envelope carries.
    [[gnu::always_inline]] Envelope& send(Message message, std::int64_t bytes = 0) {
        message.id = MessageId{sent_++};
        Envelope& envelope = envelopes_.take();
        envelope.message = message;
        envelope.ask.ask = nullptr;
        envelope.sent = events_.emit(MessageSent{message});
        transmit(envelope, lane_of(message), bytes);
        return envelope;
    }

    /// From an executor. It gets the reply or a time-out; a reply after that is discarded.
    void ask(const Message& request, Duration time_out);
    void reply(AskRef ask, const Message& message, MapStatuses::Shared statuses = {},
               std::int64_t bytes = 0);

    /// The stream's current cause may hold up or lose messages on this connection.
    void note_trouble(ExecutorId executor);
    /// While a partition lasts, messages queue up in both directions.
    void set_stalled(ExecutorId executor, bool stalled);
    /// A thawed executor reads what came meanwhile, and then notices its time-outs.
    void thaw(ExecutorId executor);
    /// Undelivered messages vanish in both directions.
    void reset(ExecutorId executor) { connections_[executor].reset = true; }
    /// The process is gone. What it had put on the wire still arrives, unless that is stalled.
    void close(ExecutorId executor);

    void expect(const Envelope* envelope, Lead lead) const;
    void expect_use(ExecutorId executor) const { prefetch_all(connections_[executor]); }

    [[nodiscard]] bool is_stalled(ExecutorId executor) const {
        return connections_[executor].stalled;
    }
    /// Whether a message sent now would wait behind others for longer than `patience`.
    [[nodiscard]] bool is_backed_up(ExecutorId executor, Duration patience) const;
    [[nodiscard]] std::int64_t in_flight() const { return in_flight_; }
    [[nodiscard]] const std::vector<Dropped>& dropped_by_faults() const { return dropped_; }

private:
    struct Direction {
        Instant last_arrival;
        std::uint32_t sent = 0;
        std::uint32_t held_count = 0;
    };

    struct Connection {
        std::array<Direction, 2> directions;
        bool ever_troubled = false;
        bool stalled = false;
        bool reset = false;
        EventId trouble = EventId::none;  ///< The last fault that hit it.
    };

    /// Kept apart from Connection, which every message touches.
    struct Backlog {
        std::array<std::list<Envelope*>, 2> held;
        std::vector<AskRef> overdue;
    };

    struct Lane {
        ExecutorId executor;
        std::int32_t direction;
    };
    static constexpr std::int32_t up = 0;  // Towards the driver.
    static constexpr std::int32_t down = 1;
    static Lane lane_of(const Message& message) {
        return {executor_end(message), message.from == ExecutorId::driver ? down : up};
    }

    void transmit(Envelope& envelope, Lane lane, std::int64_t bytes);
    std::optional<Duration> travel_time(Envelope& envelope, std::uint32_t index);
    void arrive(Envelope* envelope);
    [[nodiscard]] bool is_blocked(Lane lane) const;
    void release_held(Lane lane);
    void deliver(Envelope& envelope);
    EventId drop(Envelope& envelope, DropReason reason);
    bool settle(AskRef ask);
    void time_out(OpenAsk* ask);

    Cluster& cluster_;
    EventStream& events_;
    /// Set if every message takes this long.
    std::optional<Duration> fixed_latency_;
    PerExecutor<Connection> connections_;
    PerExecutor<Backlog> backlogs_;
    Recycler<Envelope> envelopes_;
    Recycler<OpenAsk> asks_;
    std::int64_t sent_ = 0;
    std::int64_t in_flight_ = 0;
    std::vector<Dropped> dropped_;
};

}  // namespace stagesim
