#include "io/read/spool.hpp"

#include <algorithm>
#include <utility>

#include <unistd.h>

#include "io/read/decompression.hpp"
#include "io/write/compressor.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

class RangeProducer final : public Producer {
public:
    RangeProducer(std::shared_ptr<const Descriptor> file, std::int64_t begin, std::int64_t end)
        : file_(std::move(file)), next_(begin), end_(end) {}

    std::size_t produce(std::span<char> into) override {
        const std::size_t wanted = std::min<std::size_t>(into.size(), end_ - next_);
        const ssize_t count = pread(file_->number(), into.data(), wanted, next_);
        if (count < 0) cannot_read(fs::temp_directory_path());
        next_ += count;
        return count;
    }

private:
    std::shared_ptr<const Descriptor> file_;
    std::int64_t next_;
    std::int64_t end_;
};

}  // namespace

Reopen Spool::keep(ByteSource& source) {
    if (source.is_on_disk()) return [path = source.name()] { return ByteSource::of_file(path); };
    if (!file_) file_ = std::make_shared<Descriptor>(Descriptor::nameless());
    const std::int64_t begin = size_;
    Compressor compressor([this](std::string_view bytes) {
        if (!file_->write(bytes)) cannot_write(fs::temp_directory_path());
        size_ += std::ssize(bytes);
    });
    for (auto piece = source.take_some(); !piece.empty(); piece = source.take_some()) {
        compressor.write(piece);
    }
    compressor.finish();
    return [name = source.name(), file = file_, begin, end = size_] {
        return decompressed({name, std::make_unique<RangeProducer>(file, begin, end)});
    };
}

}  // namespace stagesim
