#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "stagesim/events.hpp"

namespace stagesim {

/// A hash of a run's events: of their fields at fixed widths, not of their text.
class Fingerprint {
public:
    template <class Type>
    void add(Instant t, EventId cause, const Type& event) {
        Word* out = &words_[used_];
        put(out, t.time_since_epoch().count() * 256 + static_cast<std::int64_t>(event_type<Type>));
        put(out, cause);
        std::apply([&](const auto&... values) { (put(out, values), ...); }, event.fields());
        used_ = out - words_.data();
        if (used_ >= block_words) [[unlikely]]
            fold();
    }

    void add(const Record& record);

    [[nodiscard]] std::uint64_t value() const;

private:
    static_assert(std::endian::native == std::endian::little, "fields are hashed as they lie");
    // A type of its own tells the compiler that writing a word changes nothing else.
    enum class Word : std::uint32_t {};
    static constexpr std::size_t block_words = 1024;
    static constexpr std::size_t longest_event_words = 32;

    template <class Value>
    static void put(Word*& out, const Value& value) {
        if constexpr (std::is_same_v<Value, Duration>) {
            put(out, value.count());
        } else if constexpr (!std::is_scalar_v<Value>) {
            put(out, hash(value.data(), value.size() * sizeof(value[0]), 0));
        } else {
            *out++ = static_cast<Word>(value);
            if constexpr (sizeof(Value) == 8) {
                *out++ = static_cast<Word>(static_cast<std::uint64_t>(value) >> 32);
            }
        }
    }

    static std::uint64_t hash(const void* bytes, std::size_t count, std::uint64_t seed);
    void fold();

    std::uint64_t folded_ = 0;
    std::size_t used_ = 0;
    std::array<Word, block_words + longest_event_words> words_;
};

}  // namespace stagesim
