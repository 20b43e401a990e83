#pragma once

#include <vector>

#include "stagesim/events.hpp"
#include "view/run/rows.hpp"

namespace stagesim::view {

struct MessageSpan : Message {
    Instant sent;
    Instant settled = never;  ///< Delivered or dropped.
    bool dropped = false;
    bool landmark = false;  ///< One of the first few after a fault or a stage's submission.
};

/// A run's messages in the order sent. Past `limit`, it keeps only landmarks.
class MessageLog : public ObserverOf<MessageLog> {
public:
    explicit MessageLog(Row limit) : limit_(limit) {}
    void observe(const Record& record) override;

    [[nodiscard]] const std::vector<MessageSpan>& messages() const { return messages_; }
    [[nodiscard]] std::int64_t sent() const { return sent_; }

    void on(const Record& record, const MessageSent& event);
    void on(const Record& record, const MessageDelivered& event);
    void on(const Record& record, const MessageDropped& event);
    void on(const Record& record, const StageSubmitted& event);
    void on(const Record& record, const FaultInjected& event);

private:
    MessageSpan* find(MessageId id);
    void settle(Instant t, MessageId id, bool dropped);
    void mark_landmark();

    Row limit_;
    std::vector<MessageSpan> messages_;
    std::int64_t sent_ = 0;
    std::int32_t landmarks_ = 0;
    std::int32_t landmarks_due_ = 0;
};

}  // namespace stagesim::view
