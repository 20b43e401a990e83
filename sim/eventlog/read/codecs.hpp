#pragma once

#include <memory>
#include <string_view>

#include "eventlog/read/byte_source.hpp"

namespace stagesim::eventlog {

class Decoder {
public:
    virtual ~Decoder() = default;

    /// The next piece of text, valid until the next call; empty at the end. Throws Error for a
    /// corrupt block.
    virtual std::string_view next() = 0;
    /// Whether the input ended in the middle of a block or a frame.
    [[nodiscard]] virtual bool torn() const = 0;
};

/// Chooses among plain text, gzip, zstd and Spark's framings of lz4, snappy and lzf by the first
/// bytes, since files get renamed and standard input has no name.
std::unique_ptr<Decoder> open_decoder(ByteSource source);

}  // namespace stagesim::eventlog
