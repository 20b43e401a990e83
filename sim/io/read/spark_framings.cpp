#include <algorithm>
#include <array>
#include <cstdint>

#include <lz4.h>
#include <lzf.h>
#include <snappy-c.h>
#include <xxhash.h>

#include "io/read/decompression.hpp"

namespace stagesim {
namespace {

using namespace std::string_view_literals;

constexpr auto lz4_magic = "LZ4Block"sv;
constexpr auto snappy_magic = "\x82SNAPPY\0"sv;
constexpr auto lzf_stored_magic = "ZV\0"sv;
constexpr auto lzf_compressed_magic = "ZV\1"sv;

std::size_t big_endian(std::string_view bytes) {
    std::size_t value = 0;
    for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
}

std::size_t little_endian(std::string_view bytes) {
    return big_endian(std::string(bytes.rbegin(), bytes.rend()));
}

/// A run of blocks, each with its size in front. A size is checked before its block is read, or a
/// damaged one would pass for a torn end.
class Framing : public Decompressor {
public:
    using Decompressor::Decompressor;

protected:
    /// The text of the block that starts here, which may be none.
    virtual std::string_view next_block() = 0;

    /// The next `count` bytes, still to be taken.
    std::string_view ahead(std::size_t count) {
        const std::string_view bytes = input().peek(count);
        if (bytes.size() < count) cut_short();
        return bytes.substr(0, count);
    }

private:
    std::string_view next_piece() final {
        while (!input().peek().empty()) {
            if (const std::string_view text = next_block(); !text.empty()) return text;
        }
        return {};
    }
};

/// lz4-java's block stream: magic, token, stored size, original size, checksum, payload.
class Lz4Blocks final : public Framing {
public:
    using Framing::Framing;

private:
    std::string_view next_block() override {
        constexpr std::size_t header_size = 21;
        constexpr std::uint32_t checksum_seed = 0x9747b28c;
        constexpr std::uint32_t checksum_mask = 0x0fffffff;
        const std::string_view header = ahead(header_size);
        const std::size_t token = big_endian(header.substr(8, 1));
        const bool compressed = token >> 4U == 2;
        const std::size_t stored = little_endian(header.substr(9, 4));
        const std::size_t size = little_endian(header.substr(13, 4));
        const std::size_t checksum = little_endian(header.substr(17, 4));
        require(header.starts_with(lz4_magic) && (compressed || token >> 4U == 1), "bad header");
        // A writer compresses only what gets smaller.
        require(size <= 1024U << (token & 0xfU) && (compressed ? stored <= size : stored == size),
                "impossible size");

        std::string_view text = ahead(header_size + stored).substr(header_size);
        if (compressed) {
            char* out = output(size);
            const int count = LZ4_decompress_safe(text.data(), out, static_cast<int>(stored),
                                                  static_cast<int>(size));
            require(count == static_cast<int>(size), "it does not decompress");
            text = {out, size};
        }
        require(size == 0 || (XXH32(text.data(), size, checksum_seed) & checksum_mask) == checksum,
                "wrong checksum");
        input().take(header_size + stored);
        return text;
    }
};

/// snappy-java's stream: a header, which may recur, then blocks that each follow their size.
class SnappyBlocks final : public Framing {
public:
    using Framing::Framing;

private:
    std::string_view next_block() override {
        constexpr std::size_t header_size = 16;
        constexpr std::size_t prefix_size = 4;
        constexpr std::size_t longest_varint = 5;
        constexpr std::size_t largest_block = 32U << 20U;  // Spark's are 32 KiB.
        if (snappy_magic.starts_with(ahead(prefix_size))) {
            input().take(ahead(header_size).size());
            return {};
        }
        const std::size_t stored = big_endian(ahead(prefix_size));
        const std::string_view varint =
            ahead(prefix_size + std::min(stored, longest_varint)).substr(prefix_size);
        std::size_t size = 0;
        require(snappy_uncompressed_length(varint.data(), varint.size(), &size) == SNAPPY_OK &&
                    size <= largest_block && stored <= snappy_max_compressed_length(size),
                "impossible size");

        const std::string_view block = ahead(prefix_size + stored).substr(prefix_size);
        char* out = output(size);
        require(snappy_uncompress(block.data(), stored, out, &size) == SNAPPY_OK,
                "it does not decompress");
        input().take(prefix_size + stored);
        return {out, size};
    }
};

/// compress-lzf's chunks: magic, type, stored size, the original size if compressed, payload.
class LzfChunks final : public Framing {
public:
    using Framing::Framing;

private:
    std::string_view next_block() override {
        const bool compressed = ahead(lzf_compressed_magic.size()) == lzf_compressed_magic;
        require(compressed || ahead(lzf_stored_magic.size()) == lzf_stored_magic, "bad header");
        const std::size_t header_size = compressed ? 7 : 5;
        const std::string_view header = ahead(header_size);
        const std::size_t stored = big_endian(header.substr(3, 2));
        const std::size_t size = compressed ? big_endian(header.substr(5, 2)) : stored;
        require(stored <= size && (stored > 0 || !compressed), "impossible size");

        std::string_view text = ahead(header_size + stored).substr(header_size);
        if (compressed) {
            char* out = output(size);
            require(lzf_decompress(text.data(), static_cast<unsigned>(stored), out,
                                   static_cast<unsigned>(size)) == size,
                    "it does not decompress");
            text = {out, size};
        }
        input().take(header_size + stored);
        return text;
    }
};

}  // namespace

std::span<const Codec> spark_framings() {
    static constexpr std::array codecs{Codec::of<Lz4Blocks>("lz4", lz4_magic),
                                       Codec::of<SnappyBlocks>("snappy", snappy_magic),
                                       Codec::of<LzfChunks>("lzf", lzf_stored_magic),
                                       Codec::of<LzfChunks>("lzf", lzf_compressed_magic)};
    return codecs;
}

}  // namespace stagesim
