#pragma once

#include <set>

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// An ask times out at most once, and only after it is sent.
class AskTimeOuts {
public:
    static constexpr std::string_view name = "ask-time-outs";

    void on(const MessageSent& sent, const Ledger&) { last_sent_ = sent.id; }

    Finding on(const AskTimedOut& ask, const Ledger&) {
        if (ask.id > last_sent_) return broken("ask {} times out unsent", number(ask.id));
        if (timed_out_.insert(ask.id).second) return {};
        return broken("ask {} times out twice", number(ask.id));
    }

private:
    MessageId last_sent_ = MessageId::none;
    std::set<MessageId> timed_out_;
};

}  // namespace stagesim::invariants
