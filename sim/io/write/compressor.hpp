#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include <zstd.h>

#include "stagesim/error.hpp"

namespace stagesim {

/// Makes one zstd frame, with a checksum, at the fastest ordinary level.
class Compressor {
public:
    explicit Compressor(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    }

    void write(std::string_view bytes) { compress(bytes, ZSTD_e_continue); }
    void finish() { compress({}, ZSTD_e_end); }

private:
    void compress(std::string_view bytes, ZSTD_EndDirective directive) {
        std::array<char, 1U << 16U> chunk;
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        for (bool more = true; more;) {
            ZSTD_outBuffer out{chunk.data(), chunk.size(), 0};
            const std::size_t left = ZSTD_compressStream2(context_.get(), &out, &in, directive);
            if (ZSTD_isError(left) != 0) throw Bug(ZSTD_getErrorName(left));
            sink_({chunk.data(), out.pos});
            more = directive == ZSTD_e_end ? left > 0 : in.pos < in.size;
        }
    }

    std::function<void(std::string_view)> sink_;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace stagesim
