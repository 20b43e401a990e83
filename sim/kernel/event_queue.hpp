#pragma once

#include <cstdint>

#include "kernel/ring.hpp"
#include "kernel/timing_wheel.hpp"

namespace stagesim {

/// Payloads by time, and at equal times in the order in which they were pushed. No time may lie
/// before that of the last one popped. `Payload::subject()` is an address that it will touch.
template <class Payload>
class EventQueue {
public:
    struct Due {
        Instant time;
        const Payload& payload;  ///< Until the next push.
    };

    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] std::size_t size() const { return wheel_.size() + line_.size(); }

    [[gnu::always_inline]] Ticket push(Instant time, const Payload& payload) {
        return wheel_.push(turn_at(time), payload);
    }

    /// For an entry that is never cancelled, and most often is due after all others of its kind, as
    /// when delays are equal. Those that are need no sorting, and simply wait in line.
    [[gnu::always_inline]] void push_in_line(Instant time, const Payload& payload) {
        const Turn turn = turn_at(time);
        if (turn.time < line_end_) [[unlikely]]
            return push_out_of_line(turn, payload);
        line_end_ = turn.time;
        line_.push() = {turn, payload};
    }

    /// Null if the ticket is stale.
    [[nodiscard]] const Payload* find(Ticket ticket) const { return wheel_.find(ticket); }
    void cancel(Ticket ticket) { wheel_.cancel(ticket); }

    /// There must be an entry.
    [[gnu::always_inline]] Due pop() {
        const Turn next_in_line = line_.empty() ? Turn{INT64_MAX - 1} : line_.front().turn;
        const auto* first = wheel_.first_by(next_in_line.time);
        if (first != nullptr && first->turn.precedes(next_in_line)) {
            const Instant time{Duration{first->turn.time}};
            wheel_.pop(*first);
            return {time, first->payload};
        }
        STAGESIM_ASSERT(!line_.empty());
        const Payload& payload = line_.front().payload;
        line_.pop();
        return {Instant{Duration{next_in_line.time}}, payload};
    }

private:
    struct InLine {
        Turn turn;
        Payload payload;
    };

    Turn turn_at(Instant time) { return {time.time_since_epoch().count(), pushed_++}; }

    [[gnu::noinline]] void push_out_of_line(Turn turn, Payload payload) {
        wheel_.push(turn, payload);
    }

    TimingWheel<Payload> wheel_;
    Ring<InLine> line_;
    std::int64_t line_end_ = 0;
    std::uint64_t pushed_ = 0;
};

}  // namespace stagesim
