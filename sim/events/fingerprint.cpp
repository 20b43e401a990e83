#include "events/fingerprint.hpp"

#include <xxhash.h>

namespace stagesim {

void Fingerprint::add(const Record& record) {
    std::visit([&](const auto& event) { add(record.t, record.cause, event); }, record.event);
}

std::uint64_t Fingerprint::hash_words(std::size_t count) const {
    const std::uint64_t block = hash(words_.data(), count * sizeof(words_[0]), 0);
    return hash(&block, sizeof block, folded_);
}

std::uint64_t Fingerprint::hash(const void* bytes, std::size_t count, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, count, seed);
}

void Fingerprint::fold() {
    folded_ = hash_words(block_words);
}

}  // namespace stagesim
