#pragma once

#include "stagesim/text.hpp"
#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// An executor is removed for its heartbeats only if, for the whole time-out, it was registered
/// and none of them arrived. Healthy heartbeats are no events, so this sees only those in trouble.
class HeartbeatExpiry {
public:
    static constexpr std::string_view name = "heartbeat-expiry";

    void on(const ExecutorAdded& added, const Ledger& ledger) {
        last_heard_[added.executor] = ledger.now;
    }

    void on(const MessageDelivered& message, const Ledger& ledger) {
        if (message.message == MessageKind::heartbeat) last_heard_[message.from] = ledger.now;
    }

    [[nodiscard]] Finding on(const ExecutorRemoved& removed, const Ledger& ledger) const {
        if (removed.reason != LossReason::heartbeat_timeout) return {};
        const Duration silence = ledger.now - last_heard_[removed.executor];
        const Duration time_out = ledger.settings.rpc.heartbeat_timeout;
        if (silence >= time_out) return {};
        return broken("executor {} is removed after {} without a heartbeat; the time-out is {}",
                      number(removed.executor), format_duration(silence),
                      format_duration(time_out));
    }

private:
    ById<ExecutorId, Instant> last_heard_;
};

}  // namespace stagesim::invariants
