#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "stagesim/events.hpp"

namespace stagesim {

/// A hash of a run's events: of their fields, not of their text.
///
/// Each event is first summed into one word, each field times an odd constant of its own, so that
/// a change to any one field changes the word. xxHash then takes in the words.
class Fingerprint {
public:
    template <class Type>
    [[gnu::always_inline]] void add(Instant t, EventId cause, const Type& event) {
        const std::uint64_t head = weight<0> * event_type<Type> +
                                   weight<1> * bits_of(t.time_since_epoch()) +
                                   weight<2> * bits_of(cause);
        words_[count_ % block_words] =
            head + weigh(event.fields(), std::make_index_sequence<field_count<Type>>{});
        if (++count_ % block_words == 0) [[unlikely]]
            fold();
    }

    void add(const Record& record);

    [[nodiscard]] std::int64_t count() const { return static_cast<std::int64_t>(count_); }
    [[nodiscard]] std::uint64_t value() const { return hash_words(count_ % block_words); }

private:
    static_assert(std::endian::native == std::endian::little, "words are hashed as they lie");
    static constexpr std::size_t block_words = 512;

    template <std::size_t Position>
    static constexpr std::uint64_t weight = [] {
        std::uint64_t bits = 0x9e3779b97f4a7c15 * (Position + 1);
        for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 31)) * 0xd6e8feb86659fd93;
        return bits | 1;
    }();

    template <class Fields, std::size_t... Positions>
    [[gnu::always_inline]] static std::uint64_t weigh([[maybe_unused]] const Fields& fields,
                                                      std::index_sequence<Positions...>) {
        return (0 + ... + (weight<Positions + 3> * bits_of(std::get<Positions>(fields))));
    }

    template <class Value>
    static std::uint64_t bits_of(const Value& value) {
        if constexpr (std::is_same_v<Value, Duration>) {
            return value.count();
        } else if constexpr (std::is_scalar_v<Value>) {
            return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
        } else {
            return hash(value.data(), value.size() * sizeof(value[0]), 0);
        }
    }

    static std::uint64_t hash(const void* bytes, std::size_t count, std::uint64_t seed);
    [[nodiscard]] std::uint64_t hash_words(std::size_t count) const;
    void fold();

    std::uint64_t folded_ = 0;
    std::uint64_t count_ = 0;
    std::array<std::uint64_t, block_words> words_;
};

}  // namespace stagesim
