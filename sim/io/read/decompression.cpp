#include "io/read/decompression.hpp"

#include <utility>

#include <fmt/core.h>

#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

const Codec* codec_of(ByteSource& source) {
    constexpr std::size_t longest_magic = 8;
    const std::string_view head = source.peek(longest_magic);
    for (const auto codecs : {live_codecs(), spark_framings(), archive_codecs()}) {
        for (const Codec& codec : codecs) {
            if (head.starts_with(codec.magic)) return &codec;
        }
    }
    return nullptr;
}

}  // namespace

ByteSource decompressed(ByteSource stored) {
    // A file can be made to decompress to itself.
    constexpr int most_layers = 4;
    for (int layers = 0; const Codec* codec = codec_of(stored); ++layers) {
        if (layers == most_layers) {
            stored.refuse(fmt::format("is compressed more than {} times over", most_layers));
        }
        std::filesystem::path name = stored.name();
        std::unique_ptr<Producer> layer = codec->open(std::move(stored), codec->name);
        stored = ByteSource(std::move(name), std::move(layer));
    }
    return stored;
}

char* Decompressor::output(std::size_t size) {
    if (output_.size() <= size) output_.resize(size + 1);
    return output_.data();
}

void Decompressor::require(bool holds, std::string_view cause) const {
    if (holds) return;
    input_.refuse(fmt::format("corrupt {} block near byte {}: {}", codec_, input_.offset(), cause));
}

void Decompressor::cut_short() const {
    throw CutShort(
        fmt::format("{}: the {} data is cut short", name_of_input(input_.name()), codec_));
}

}  // namespace stagesim
