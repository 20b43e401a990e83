#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernel/assert.hpp"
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
        Payload payload;
    };

    EventQueue() : wheels_(new Wheels) {  // NOLINT(modernize-make-unique): it would zero 160 KB.
        entries_.reserve(32);
        entries_.emplace_back();
    }

    [[nodiscard]] bool empty() const { return size_ == 0; }

    /// `time` must not lie before that of the last entry popped.
    Ticket push(Instant time, const Payload& payload) {
        const std::int64_t micros = time.time_since_epoch().count();
        STAGESIM_ASSERT(micros >= present_ && micros >> (digit_bits * digits) == 0);
        if (unused_ == nil) [[unlikely]] {
            unused_ = static_cast<Index>(entries_.size());
            entries_.emplace_back();
        }
        const Index index = unused_;
        Entry& entry = entries_[index];
        unused_ = entry.next;
        entry.time = micros;
        entry.payload = payload;
        append(index);
        ++size_;
        return {index, entry.serial};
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
        remove((*wheels_)[digit], slot_of(entry.time, digit), ticket.entry);
    }

    Due pop() {
        STAGESIM_ASSERT(!empty());
        for (int digit = 0;;) {
            Wheel& wheel = (*wheels_)[digit];
            if (wheel.used_words == 0) {
                ++digit;
                continue;
            }
            const std::size_t slot = wheel.first_used();
            const List list = wheel.lists[slot];
            if (digit == 0 || list.head == list.tail) {
                const Entry& entry = entries_[list.head];
                present_ = entry.time;
                remove(wheel, slot, list.head);
                return {Instant{Duration{entry.time}}, entry.payload};
            }
            spread(digit, slot);
            digit = 0;
        }
    }

private:
    using Index = std::uint32_t;
    static constexpr Index nil = 0;
    static constexpr int digit_bits = 12;
    static constexpr int digits = 5;
    static constexpr std::size_t slots = std::size_t{1} << digit_bits;

    struct Entry {
        std::int64_t time = 0;
        Index next = nil;
        Index previous = nil;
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
        void mark(std::size_t slot) {
            used[slot / 64] |= std::uint64_t{1} << slot % 64;
            used_words |= std::uint64_t{1} << slot / 64;
        }
        void unmark(std::size_t slot) {
            used[slot / 64] &= ~(std::uint64_t{1} << slot % 64);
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

    void append(Index index) {
        Entry& entry = entries_[index];
        const int digit = digit_of(entry.time);
        const std::size_t slot = slot_of(entry.time, digit);
        Wheel& wheel = (*wheels_)[digit];
        List& list = wheel.lists[slot];
        entry.next = nil;
        if (wheel.is_used(slot)) {
            entry.previous = list.tail;
            entries_[list.tail].next = index;
        } else {
            entry.previous = nil;
            list.head = index;
            wheel.mark(slot);
        }
        list.tail = index;
    }

    void remove(Wheel& wheel, std::size_t slot, Index index) {
        Entry& entry = entries_[index];
        List& list = wheel.lists[slot];
        if (list.head == list.tail) {
            wheel.unmark(slot);
        } else {
            (entry.previous == nil ? list.head : entries_[entry.previous].next) = entry.next;
            (entry.next == nil ? list.tail : entries_[entry.next].previous) = entry.previous;
        }
        ++entry.serial;
        entry.next = unused_;
        unused_ = index;
        --size_;
    }

    /// Moves the present to the start of a slot, and the slot's entries to lower wheels.
    void spread(int digit, std::size_t slot) {
        Wheel& wheel = (*wheels_)[digit];
        Index index = wheel.lists[slot].head;
        wheel.unmark(slot);
        present_ = entries_[index].time >> (digit * digit_bits) << (digit * digit_bits);
        while (index != nil) {
            const Index next = entries_[index].next;
            append(index);
            index = next;
        }
    }

    std::unique_ptr<Wheels> wheels_;
    std::vector<Entry> entries_;
    Index unused_ = nil;
    std::int64_t present_ = 0;
    std::size_t size_ = 0;
};

}  // namespace stagesim
