#include "view/run/message_log.hpp"

#include <algorithm>

namespace stagesim::view {
namespace {

constexpr std::int32_t messages_per_landmark = 60;
constexpr std::int32_t max_landmark_messages = 20'000;

}  // namespace

void MessageLog::observe(const Record& record) {
    dispatch(*this, record);
}

void MessageLog::on(const Record& record, const MessageSent& event) {
    ++sent_;
    const bool landmark = landmarks_ < landmarks_due_;
    if (landmark) ++landmarks_;
    if (landmark || messages_.size() < limit_) {
        messages_.add({event, record.t, never, false, landmark});
    }
}

void MessageLog::settle(Instant t, MessageId id, bool dropped) {
    if (MessageSpan* message = messages_.find(id)) {
        message->settled = t;
        message->dropped = dropped;
    }
}

void MessageLog::on(const Record& record, const MessageDelivered& event) {
    settle(record.t, event.id, false);
}

void MessageLog::on(const Record& record, const MessageDropped& event) {
    settle(record.t, event.id, true);
}

void MessageLog::mark_landmark() {
    landmarks_due_ = std::min(landmarks_ + messages_per_landmark, max_landmark_messages);
}

void MessageLog::on(const Record&, const StageSubmitted&) {
    mark_landmark();
}

void MessageLog::on(const Record&, const FaultInjected& event) {
    if (event.task == TaskId::none) mark_landmark();
}

}  // namespace stagesim::view
