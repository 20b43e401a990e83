// libarchive reads these two as well, but not well enough for a log. When a stream stops midway, as
// that of a running or killed application does, it withholds up to 128 KiB of good text, which may
// be the whole log. It also ignores gzip's checksum.

#include <array>
#include <new>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "io/read/decompression.hpp"

namespace stagesim {
namespace {

constexpr std::size_t piece_size = 128U << 10U;

class Gzip final : public Decompressor {
public:
    Gzip(ByteSource input, std::string_view codec) : Decompressor(std::move(input), codec) {
        constexpr int gzip_wrapper = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    }
    Gzip(const Gzip&) = delete;
    Gzip& operator=(const Gzip&) = delete;
    ~Gzip() override { inflateEnd(&stream_); }

private:
    std::string_view next_piece() override {
        char* out = output(piece_size);
        stream_.next_out = reinterpret_cast<Bytef*>(out);
        stream_.avail_out = piece_size;
        while (stream_.avail_out == piece_size) {
            const std::string_view in = input().peek();
            if (in.empty() && stream_.total_in == 0) break;
            stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
            stream_.avail_in = static_cast<uInt>(in.size());
            const int status = inflate(&stream_, Z_NO_FLUSH);
            input().take(in.size() - stream_.avail_in);
            if (status == Z_BUF_ERROR) cut_short();
            require(status == Z_OK || status == Z_STREAM_END,
                    stream_.msg != nullptr ? stream_.msg : "it does not decompress");
            if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
        }
        return {out, piece_size - stream_.avail_out};
    }

    z_stream stream_{};
};

class Zstd final : public Decompressor {
public:
    using Decompressor::Decompressor;

private:
    std::string_view next_piece() override {
        ZSTD_outBuffer out{output(piece_size), piece_size, 0};
        while (out.pos == 0) {
            const std::string_view bytes = input().peek();
            if (bytes.empty() && !inside_frame_) break;
            ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
            const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
            require(ZSTD_isError(status) == 0, ZSTD_getErrorName(status));
            if (bytes.empty() && out.pos == 0) cut_short();
            input().take(in.pos);
            inside_frame_ = status != 0;
        }
        return {static_cast<const char*>(out.dst), out.pos};
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    bool inside_frame_ = false;
};

}  // namespace

std::span<const Codec> live_codecs() {
    // pzstd begins with a frame that decoders skip.
    static constexpr std::array codecs{Codec::of<Gzip>("gzip", "\x1f\x8b"),
                                       Codec::of<Zstd>("zstd", "\x28\xb5\x2f\xfd"),
                                       Codec::of<Zstd>("zstd", "\x50\x2a\x4d\x18")};
    return codecs;
}

}  // namespace stagesim
