#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kernel/assert.hpp"
#include "kernel/prefetch.hpp"
#include "stagesim/time.hpp"

namespace stagesim {

/// Names one entry of an EventQueue. It goes stale, harmlessly, when the entry leaves.
struct Ticket {
    std::uint32_t entry = 0;
    std::uint32_t serial = 0;
};

/// Payloads by time, and at equal times in the order they were pushed. Push, pop and cancel take
/// constant time: it is a hierarchical timing wheel (Varghese and Lauck, 1987).
///
/// A time is read as five digits of 12 bits. An entry lies on the wheel of the highest digit in
/// which it differs from the present, and moves to a lower wheel when the present gets there.
template <class Payload>
class EventQueue {
public:
    struct Due {
        Instant time;
        const Payload& payload;
    };

    EventQueue() : wheels_(new Wheels) {  // NOLINT(modernize-make-unique): it would zero 160 KB.
        entries_.reserve(32);
        entries_.emplace_back();
    }

    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// `time` must not lie before that of the last entry popped.
    [[gnu::always_inline]] Ticket push(Instant time, const Payload& payload) {
        const Index index = link(time.time_since_epoch().count());
        entries_[index].payload = payload;
        return {index, entries_[index].serial};
    }

    /// Null if the ticket is stale.
    [[nodiscard]] const Payload* find(Ticket ticket) const {
        const Entry& entry = entries_[ticket.entry];
        return entry.serial == ticket.serial ? &entry.payload : nullptr;
    }

    void cancel(Ticket ticket) {
        if (find(ticket) == nullptr) return;
        const Entry& entry = entries_[ticket.entry];
        const int digit = digit_of(entry.time);
        const std::size_t slot = slot_of(entry.time, digit);
        Wheel& wheel = (*wheels_)[digit];
        List& list = wheel.lists[slot];
        if (list.head == ticket.entry) return remove_head(wheel, slot);
        entries_[entry.previous].next = entry.next;
        (list.tail == ticket.entry ? list.tail : entries_[entry.next].previous) = entry.previous;
        release(ticket.entry);
    }

    /// The payload lasts until the next push.
    [[gnu::always_inline]] Due pop() {
        Wheel* wheel = wheels_->data();
        if (wheel->used_words == 0) [[unlikely]]
            wheel = &bring_next_near();
        const std::size_t slot = wheel->first_used();
        const Entry& entry = entries_[wheel->lists[slot].head];
        present_ = entry.time;
        remove_head(*wheel, slot);
        return {Instant{Duration{present_}}, entry.payload};
    }

    /// Call before each pop, to have fetched into the cache what later pops will need. In a queue
    /// far larger than the cache, `look(payload, lead)` is shown each entry twice shortly before it
    /// is due. It may miss entries, and be shown some that have just left.
    template <class Look>
    [[gnu::always_inline]] void look_ahead(Look look) {
        const Wheel& wheel = wheels_->front();
        if (size_ < small_queue) return;
        if (size_ < large_queue) return scout().prefetch();
        // Late, or it is evicted again; and at every other pop, so as not to wait for the last.
        if (slot_of(present_, 0) >= slots * 3 / 8 && (++pops_ & 1) != 0) scout();
        if (wheel.used_words == 0) return;
        if (entries_[ahead_[0]].time < present_ || ahead_[0] == nil) {
            ahead_[0] = wheel.lists[wheel.first_used()].head;
            for (std::size_t hop = 0; hop < lead_entries; ++hop) look_one_further(wheel);
        }
        if (!look_one_further(wheel)) return;
        entries_[ahead_[1]].payload.prefetch();
        if (ahead_[3] != nil) look(entries_[ahead_[3]].payload, Lead::far);
        if (ahead_[5] != nil) look(entries_[ahead_[5]].payload, Lead::near);
    }

private:
    using Index = std::uint32_t;
    static constexpr Index nil = 0;
    static constexpr int digit_bits = 12;
    static constexpr int digits = 5;
    static constexpr std::size_t slots = std::size_t{1} << digit_bits;

    static constexpr std::size_t small_queue = 1000;
    static constexpr std::size_t large_queue = 20'000;
    static constexpr std::size_t lead_entries = 7;

    struct alignas(64) Entry {
        std::int64_t time = 0;
        Index next = nil;
        Index previous = nil;  ///< Stale in the head of a list.
        std::uint32_t serial = 1;
        Payload payload{};
    };

    struct List {
        Index head;
        Index tail;
    };

    struct Wheel {
        std::uint64_t used_words = 0;
        std::array<std::uint64_t, slots / 64> used{};
        std::array<List, slots> lists;  // Valid only where `used` says so.

        [[nodiscard]] bool is_used(std::size_t slot) const {
            return (used[slot / 64] >> slot % 64 & 1) != 0;
        }
        [[nodiscard]] std::size_t first_used() const {
            const std::size_t word = std::countr_zero(used_words);
            return word * 64 + std::countr_zero(used[word]);
        }
        /// `slots` if there is none.
        [[nodiscard]] std::size_t first_used_after(std::size_t slot) const {
            const std::uint64_t in_word = used[slot / 64] >> slot % 64 >> 1;
            if (in_word != 0) return slot + 1 + std::countr_zero(in_word);
            const std::uint64_t later_words = used_words >> slot / 64 >> 1;
            if (later_words == 0) return slots;
            const std::size_t word = slot / 64 + 1 + std::countr_zero(later_words);
            return word * 64 + std::countr_zero(used[word]);
        }
        void mark(std::size_t slot) {
            used[slot / 64] |= std::uint64_t{1} << slot % 64;
            used_words |= std::uint64_t{1} << slot / 64;
        }
        void unmark(std::size_t slot, bool emptied) {
            used[slot / 64] &= ~(std::uint64_t{emptied} << slot % 64);
            used_words &= ~(std::uint64_t{used[slot / 64] == 0} << slot / 64);
        }
    };
    using Wheels = std::array<Wheel, digits>;

    [[nodiscard]] int digit_of(std::int64_t time) const {
        const auto difference = static_cast<std::uint64_t>(time ^ present_);
        return static_cast<int>(63U - std::countl_zero(difference | 1)) / digit_bits;
    }

    static std::size_t slot_of(std::int64_t time, int digit) {
        return (time >> (digit * digit_bits)) & (slots - 1);
    }

    Index link(std::int64_t time) {
        STAGESIM_ASSERT(time >= present_ && time >> (digit_bits * digits) == 0);
        if (unused_ == nil) [[unlikely]]
            grow();
        const Index index = unused_;
        Entry& entry = entries_[index];
        unused_ = entry.next;
        entry.time = time;
        ++size_;
        append(index, entry);
        return index;
    }

    [[gnu::noinline]] void grow() {
        unused_ = static_cast<Index>(entries_.size());
        entries_.emplace_back();
    }

    [[gnu::always_inline]] void append(Index index, Entry& entry) {
        const int digit = digit_of(entry.time);
        const std::size_t slot = slot_of(entry.time, digit);
        Wheel& wheel = (*wheels_)[digit];
        List& list = wheel.lists[slot];
        // Whether a slot is used is hard to predict, so this does not branch: the entry `nil`
        // takes the write that an empty list does not need.
        const Index used = wheel.is_used(slot) ? ~nil : nil;
        entry.next = nil;
        entry.previous = list.tail & used;
        entries_[entry.previous].next = index;
        list = {(list.head & used) | (index & ~used), index};
        wheel.mark(slot);
    }

    [[gnu::always_inline]] void remove_head(Wheel& wheel, std::size_t slot) {
        const Index index = wheel.lists[slot].head;
        const Index next = entries_[index].next;
        wheel.lists[slot].head = next;
        wheel.unmark(slot, next == nil);
        release(index);
    }

    void release(Index index) {
        Entry& entry = entries_[index];
        ++entry.serial;
        entry.next = std::exchange(unused_, index);
        --size_;
    }

    /// Walks the list that will be spread next, one entry per pop, so that it is in the cache by
    /// then. A stale index does no harm: it still names some entry.
    [[gnu::always_inline]] const Payload& scout() {
        const Entry& entry = entries_[scout_];
        scout_ = scout_ == nil ? nil : entry.next;
        prefetch(&entries_[scout_]);
        return entry.payload;
    }

    [[gnu::always_inline]] bool look_one_further(const Wheel& wheel) {
        const Entry& last = entries_[ahead_[0]];
        Index next = last.next;
        if (next == nil) {
            const std::size_t slot = wheel.first_used_after(slot_of(last.time, 0));
            if (slot == slots) return false;
            next = wheel.lists[slot].head;
        }
        for (std::size_t i = ahead_.size() - 1; i > 0; --i) ahead_[i] = ahead_[i - 1];
        ahead_[0] = next;
        prefetch(&entries_[next]);
        return true;
    }

    /// Returns a wheel whose first slot starts with the next entry.
    [[gnu::noinline]] Wheel& bring_next_near() {
        STAGESIM_ASSERT(!empty());
        for (int digit = 1;;) {
            Wheel& wheel = (*wheels_)[digit];
            if (wheel.used_words == 0) {
                ++digit;
                continue;
            }
            const std::size_t slot = wheel.first_used();
            if (digit == 0 || wheel.lists[slot].head == wheel.lists[slot].tail) return wheel;
            spread(digit, slot);
            digit = 0;
        }
    }

    /// Moves the present to the start of a slot, and the slot's entries to lower wheels.
    void spread(int digit, std::size_t slot) {
        Wheel& wheel = (*wheels_)[digit];
        Index index = wheel.lists[slot].head;
        wheel.unmark(slot, true);
        present_ = entries_[index].time >> (digit * digit_bits) << (digit * digit_bits);
        while (index != nil) {
            const Index next = entries_[index].next;
            append(index, entries_[index]);
            index = next;
        }
        ahead_[0] = nil;
        scout_ = wheel.used_words != 0 ? wheel.lists[wheel.first_used()].head : nil;
    }

    std::unique_ptr<Wheels> wheels_;
    std::vector<Entry> entries_;
    Index unused_ = nil;
    Index scout_ = nil;
    std::uint32_t pops_ = 0;
    std::array<Index, 6> ahead_{};  ///< The entries last looked at, the latest due first.
    std::int64_t present_ = 0;
    std::size_t size_ = 0;
};

}  // namespace stagesim
