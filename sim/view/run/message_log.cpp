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
    // An edited trace can hold any id, and find() needs them ascending.
    const bool ascends = messages_.empty() || messages_.back().id < event.id;
    if (ascends && (landmark || row_count(messages_) < limit_)) {
        messages_.push_back({event, record.t, never, false, landmark});
    }
}

MessageSpan* MessageLog::find(MessageId id) {
    // Up to the limit, a message's id is its row.
    MessageSpan* at_its_id = find_row(messages_, id);
    if (at_its_id != nullptr && at_its_id->id == id) return at_its_id;
    if (messages_.empty() || messages_.back().id < id) return nullptr;
    MessageSpan& found = *std::ranges::lower_bound(messages_, id, {}, &MessageSpan::id);
    return found.id == id ? &found : nullptr;
}

void MessageLog::settle(Instant t, MessageId id, bool dropped) {
    if (MessageSpan* message = find(id)) {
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
