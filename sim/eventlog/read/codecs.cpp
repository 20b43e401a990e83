#include "eventlog/read/codecs.hpp"

#include <cstdint>
#include <new>

#define ZLIB_CONST
#include <fmt/core.h>
#include <lz4.h>
#include <lzf.h>
#include <snappy-c.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

using namespace std::string_view_literals;

constexpr auto gzip_magic = "\x1f\x8b"sv;
constexpr auto zstd_magic = "\x28\xb5\x2f\xfd"sv;
constexpr auto lz4_magic = "LZ4Block"sv;
constexpr auto snappy_magic = "\x82SNAPPY\0"sv;
constexpr auto lzf_magic = "ZV"sv;

constexpr std::size_t piece_size = 128U << 10U;
/// The most that lz4's framing allows. Spark's blocks are 32 KiB.
constexpr std::size_t largest_block = 32U << 20U;

std::size_t big_endian(std::string_view bytes) {
    std::size_t value = 0;
    for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
}

std::size_t little_endian(std::string_view bytes) {
    return big_endian(std::string(bytes.rbegin(), bytes.rend()));
}

/// Turns input into text one step at a time. A step may yield nothing, as a header does.
class StepDecoder : public Decoder {
public:
    StepDecoder(BufferedSource input, std::string_view codec)
        : input_(std::move(input)), codec_(codec) {}

    std::string_view next() final {
        while (!ended_) {
            if (const std::string_view text = step(); !text.empty()) return text;
        }
        return {};
    }
    [[nodiscard]] bool torn() const final { return torn_; }

protected:
    virtual std::string_view step() = 0;

    BufferedSource& input() { return input_; }

    std::span<char> output(std::size_t size) {
        if (output_.size() <= size) output_.resize(size + 1);
        return {output_.data(), size};
    }

    std::string_view end(bool torn) {
        ended_ = true;
        torn_ = torn;
        return {};
    }

    /// Whether `count` more bytes exist. If not, the input has ended.
    bool has(std::size_t count) {
        const std::size_t left = input_.peek(count).size();
        if (left < count) end(left > 0);
        return left >= count;
    }

    void require(bool holds, std::string_view cause) const {
        if (holds) return;
        throw Error(
            fmt::format("corrupt {} block near byte {}: {}", codec_, input_.offset(), cause));
    }

private:
    BufferedSource input_;
    std::string_view codec_;
    std::vector<char> output_;
    bool ended_ = false;
    bool torn_ = false;
};

class PlainDecoder final : public StepDecoder {
public:
    using StepDecoder::StepDecoder;

private:
    std::string_view step() override {
        const std::string_view text = input().peek();
        input().take(text.size());
        return text.empty() ? end(false) : text;
    }
};

class GzipDecoder final : public StepDecoder {
public:
    explicit GzipDecoder(BufferedSource input) : StepDecoder(std::move(input), "gzip") {
        constexpr int gzip_wrapper = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    }
    GzipDecoder(const GzipDecoder&) = delete;
    GzipDecoder& operator=(const GzipDecoder&) = delete;
    ~GzipDecoder() override { inflateEnd(&stream_); }

private:
    std::string_view step() override {
        const std::string_view in = input().peek();
        const std::span<char> out = output(piece_size);
        stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
        stream_.avail_in = static_cast<uInt>(in.size());
        stream_.next_out = reinterpret_cast<Bytef*>(out.data());
        stream_.avail_out = static_cast<uInt>(out.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        input().take(in.size() - stream_.avail_in);
        if (status == Z_BUF_ERROR) return end(stream_.total_in > 0);
        require(status == Z_OK || status == Z_STREAM_END,
                stream_.msg != nullptr ? stream_.msg : "it does not decompress");
        if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
        return {out.data(), out.size() - stream_.avail_out};
    }

    z_stream stream_{};
};

/// Spark ends a frame at every flush.
class ZstdDecoder final : public StepDecoder {
public:
    using StepDecoder::StepDecoder;

private:
    std::string_view step() override {
        const std::string_view bytes = input().peek();
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        ZSTD_outBuffer out{output(piece_size).data(), piece_size, 0};
        const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
        require(ZSTD_isError(status) == 0, ZSTD_getErrorName(status));
        if (bytes.empty() && out.pos == 0) return end(inside_frame_);
        input().take(in.pos);
        inside_frame_ = status != 0;
        return {static_cast<const char*>(out.dst), out.pos};
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    bool inside_frame_ = false;
};

/// lz4-java's block stream: magic, token, stored size, original size, checksum, payload.
class Lz4Decoder final : public StepDecoder {
public:
    using StepDecoder::StepDecoder;

private:
    std::string_view step() override {
        constexpr std::size_t header_size = 21;
        constexpr std::uint32_t checksum_seed = 0x9747b28c;
        constexpr std::uint32_t checksum_mask = 0x0fffffff;
        if (!has(header_size)) return {};
        const std::string_view header = input().peek();
        const std::size_t token = big_endian(header.substr(8, 1));
        const bool compressed = token >> 4U == 2;
        const std::size_t stored = little_endian(header.substr(9, 4));
        const std::size_t size = little_endian(header.substr(13, 4));
        const std::size_t checksum = little_endian(header.substr(17, 4));
        require(header.starts_with(lz4_magic) && (compressed || token >> 4U == 1), "bad header");
        // A writer compresses only what gets smaller.
        require(size <= 1024U << (token & 0xfU) && (compressed ? stored <= size : stored == size),
                "impossible size");
        if (!has(header_size + stored)) return {};

        std::string_view text = input().peek().substr(header_size, stored);
        if (compressed) {
            char* out = output(size).data();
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
class SnappyDecoder final : public StepDecoder {
public:
    using StepDecoder::StepDecoder;

private:
    std::string_view step() override {
        constexpr std::size_t header_size = 16;
        constexpr std::size_t prefix_size = 4;
        constexpr std::size_t longest_varint = 5;
        if (!has(prefix_size)) return {};
        if (input().peek().starts_with(snappy_magic.substr(0, prefix_size))) {
            if (has(header_size)) input().take(header_size);
            return {};
        }
        const std::size_t stored = big_endian(input().peek().substr(0, prefix_size));
        if (!has(prefix_size + std::min(stored, longest_varint))) return {};
        // Sizes are checked first, or a damaged one would pass for a torn end.
        std::string_view block = input().peek().substr(prefix_size, stored);
        std::size_t size = 0;
        require(snappy_uncompressed_length(block.data(), block.size(), &size) == SNAPPY_OK &&
                    size <= largest_block && stored <= snappy_max_compressed_length(size),
                "impossible size");
        if (!has(prefix_size + stored)) return {};

        block = input().peek().substr(prefix_size, stored);
        char* out = output(size).data();
        require(snappy_uncompress(block.data(), stored, out, &size) == SNAPPY_OK,
                "it does not decompress");
        input().take(prefix_size + stored);
        return {out, size};
    }
};

/// compress-lzf's chunks: magic, type, stored size, the original size if compressed, payload.
class LzfDecoder final : public StepDecoder {
public:
    using StepDecoder::StepDecoder;

private:
    std::string_view step() override {
        constexpr std::size_t short_header_size = 5;
        if (!has(short_header_size)) return {};
        const std::size_t type = big_endian(input().peek().substr(2, 1));
        require(input().peek().starts_with(lzf_magic) && type <= 1, "bad header");
        const bool compressed = type == 1;
        const std::size_t header_size = short_header_size + (compressed ? 2 : 0);
        if (!has(header_size)) return {};
        const std::size_t stored = big_endian(input().peek().substr(3, 2));
        const std::size_t size = compressed ? big_endian(input().peek().substr(5, 2)) : stored;
        require(stored <= size && (stored > 0 || !compressed), "impossible size");
        if (!has(header_size + stored)) return {};

        std::string_view text = input().peek().substr(header_size, stored);
        if (compressed) {
            char* out = output(size).data();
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

std::unique_ptr<Decoder> open_decoder(ByteSource source) {
    BufferedSource input(std::move(source));
    const std::string_view head = input.peek(lz4_magic.size());
    if (head.starts_with(gzip_magic)) return std::make_unique<GzipDecoder>(std::move(input));
    if (head.starts_with(zstd_magic)) {
        return std::make_unique<ZstdDecoder>(std::move(input), "zstd");
    }
    if (head.starts_with(lz4_magic)) return std::make_unique<Lz4Decoder>(std::move(input), "lz4");
    if (head.starts_with(snappy_magic)) {
        return std::make_unique<SnappyDecoder>(std::move(input), "snappy");
    }
    if (head.starts_with(lzf_magic)) return std::make_unique<LzfDecoder>(std::move(input), "lzf");
    return std::make_unique<PlainDecoder>(std::move(input), "plain");
}

}  // namespace stagesim::eventlog
