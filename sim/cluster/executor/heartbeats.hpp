#pragma once

#include "cluster/clock.hpp"
#include "cluster/per_id.hpp"
#include "cluster/rpc/envelope.hpp"

namespace stagesim {

struct Cluster;

/// Executors' heartbeats and the driver's sweep for those that have stopped. A healthy executor's
/// beats are only reckoned; they become messages while something may keep them from arriving.
class Heartbeats {
public:
    explicit Heartbeats(Cluster& cluster) : cluster_(cluster) {}

    void add(ExecutorId executor) { executors_.make(executor); }
    /// From its registration until its removal.
    void start(ExecutorId executor);
    void stop(ExecutorId executor);

    /// The stream's current cause may keep this executor's beats from arriving.
    void watch(ExecutorId executor);
    void thaw(ExecutorId executor);

    void on_heartbeat(const Envelope& request);
    void on_response(ExecutorId executor);
    void on_time_out(ExecutorId executor);

    [[nodiscard]] Instant last_seen(ExecutorId executor) const;

private:
    struct Pulse {
        bool registered = false;
        bool watched = false;
        bool awaiting_response = false;
        bool missed_while_frozen = false;
        std::int32_t failures = 0;
        Instant last_seen;  ///< Up to date only while watched.
        Instant first_beat;
        EventId trouble = EventId::none;  ///< The last event that put it under watch.
        Alarm beat;
        Alarm expiry;
    };

    [[nodiscard]] bool is_healthy(ExecutorId executor) const;
    void set_beat(ExecutorId executor, Instant earliest, AlarmKind kind);
    void beat(ExecutorId executor);
    void set_expiry(ExecutorId executor, AlarmKind kind);
    void expire(ExecutorId executor);
    void unwatch(Pulse& pulse);

    Cluster& cluster_;
    PerExecutor<Pulse> executors_;
};

}  // namespace stagesim
