#pragma once

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// An executor whose process has ended sends nothing, receives nothing and waits for no answer.
/// What it sent before may still arrive, and one that the driver has only removed may be alive.
class DeadExecutors {
public:
    static constexpr std::string_view name = "dead-executors";

    void on(const ExecutorExited& exit, const Ledger&) { exited_[exit.executor] = true; }

    [[nodiscard]] Finding on(const MessageSent& message, const Ledger&) const {
        return check_alive(message.from, "sends", message.id);
    }
    [[nodiscard]] Finding on(const MessageDelivered& message, const Ledger&) const {
        return check_alive(message.to, "receives", message.id);
    }
    [[nodiscard]] Finding on(const AskTimedOut& ask, const Ledger&) const {
        return check_alive(ask.executor, "gives up on", ask.id);
    }

private:
    [[nodiscard]] Finding check_alive(ExecutorId party, const char* verb, MessageId id) const {
        if (!exited_[party]) return {};
        return broken("executor {} {} message {} after its exit", number(party), verb, number(id));
    }

    ById<ExecutorId, bool> exited_;
};

}  // namespace stagesim::invariants
