#pragma once

#include "io/read/byte_source.hpp"

namespace stagesim {

/// Undoes each layer of compression, or returns the source as it is. The first bytes decide, since
/// files get renamed and standard input has no name.
ByteSource decompressed(ByteSource stored);

/// A producer that undoes one layer.
class Decompressor : public PieceProducer {
public:
    Decompressor(ByteSource input, std::string_view codec)
        : input_(std::move(input)), codec_(codec) {}

protected:
    ByteSource& input() { return input_; }
    /// Room for a piece of this size, until the next call.
    char* output(std::size_t size);

    /// Throws Error for a corrupt block unless the condition holds.
    void require(bool holds, std::string_view cause) const;
    [[noreturn]] void cut_short() const;

private:
    ByteSource input_;
    std::string_view codec_;
    std::vector<char> output_;
};

/// How to know a codec, and to make its Decompressor.
struct Codec {
    std::string_view name;
    std::string_view magic;
    std::unique_ptr<Producer> (*open)(ByteSource input, std::string_view name);

    template <class Kind>
    static constexpr Codec of(std::string_view name, std::string_view magic) {
        return {name, magic,
                [](ByteSource input, std::string_view codec) -> std::unique_ptr<Producer> {
                    return std::make_unique<Kind>(std::move(input), codec);
                }};
    }
};

/// The Java libraries' own framings of lz4, snappy and lzf, which Spark writes.
std::span<const Codec> spark_framings();
/// gzip and zstd, in which running applications write their logs.
std::span<const Codec> live_codecs();
/// The other standard formats, through libarchive.
std::span<const Codec> archive_codecs();

}  // namespace stagesim
