#pragma once

#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "trace/invariants/rule.hpp"

namespace stagesim::invariants {

/// A message is delivered or dropped at most once, after it is sent and as it was sent. Each
/// direction of a connection delivers in the order sent.
class MessageDelivery {
public:
    static constexpr std::string_view name = "message-delivery";

    Finding on(const MessageSent& sent, const Ledger&) {
        if (sent.id <= last_sent_) {
            return broken("message {} is sent after message {}", number(sent.id),
                          number(last_sent_));
        }
        last_sent_ = sent.id;
        if (!is_to_driver(sent.from, sent.to) && !is_to_driver(sent.to, sent.from)) {
            return broken("message {} is not between the driver and an executor", number(sent.id));
        }
        Message& slot = slot_of(sent.id);
        if (slot.id != MessageId::none) older_.emplace(slot.id, slot);
        slot = sent;
        return {};
    }

    Finding on(const MessageDelivered& message, const Ledger&) {
        if (Finding finding = settle(message, "delivered")) return finding;
        const bool up = message.to == ExecutorId::driver;
        MessageId& latest = last_delivered_[up ? message.from : message.to][up ? 1 : 0];
        const MessageId before = std::exchange(latest, message.id);
        if (before <= message.id) return {};
        return broken("message {} has overtaken message {}", number(before), number(message.id));
    }

    Finding on(const MessageDropped& message, const Ledger&) { return settle(message, "dropped"); }

private:
    static constexpr std::size_t ring_size = 1024;

    static bool is_to_driver(ExecutorId from, ExecutorId to) {
        return number(from) >= 0 && from != ExecutorId::driver && to == ExecutorId::driver;
    }

    static bool is_same(const Message& one, const Message& other) {
        return one.message == other.message && one.state == other.state && one.from == other.from &&
               one.to == other.to && one.task == other.task && one.stage == other.stage &&
               one.partition == other.partition && one.shuffle == other.shuffle;
    }

    Message& slot_of(MessageId id) { return recent_[index_of(id) % ring_size]; }

    Finding settle(const Message& message, const char* verb) {
        Message& slot = slot_of(message.id);
        bool unchanged = false;
        if (slot.id == message.id && slot.id != MessageId::none) {
            unchanged = is_same(slot, message);
            slot.id = MessageId::none;
        } else if (const auto older = older_.extract(message.id)) {
            unchanged = is_same(older.mapped(), message);
        } else {
            return broken("message {} is {}, but is not in flight", number(message.id), verb);
        }
        if (unchanged) return {};
        return broken("message {} is {}, but not as it was sent", number(message.id), verb);
    }

    MessageId last_sent_ = MessageId::none;
    // The messages in flight. Nearly all arrive before the ring comes round to them again.
    std::vector<Message> recent_ = std::vector<Message>(ring_size);
    std::unordered_map<MessageId, Message> older_;
    ById<ExecutorId, std::array<MessageId, 2>> last_delivered_;  // To it, and from it.
};

}  // namespace stagesim::invariants
