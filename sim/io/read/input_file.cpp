#include <utility>

#include "io/read/byte_source.hpp"
#include "io/read/decompression.hpp"
#include "stagesim/files.hpp"

namespace stagesim {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t max_bytes) {
    return ByteSource::of_file(path).take_rest(max_bytes);
}

InputFile::InputFile(const fs::path& path) : InputFile(ByteSource::of_file(path)) {}

InputFile::InputFile(fs::path name, std::string_view bytes)
    : InputFile(ByteSource::of_bytes(std::move(name), bytes)) {}

InputFile::InputFile(ByteSource stored) : can_reopen_(stored.is_on_disk()) {
    source_ = std::make_unique<ByteSource>(decompressed(std::move(stored)));
}

InputFile::InputFile(InputFile&& other) noexcept = default;
InputFile::~InputFile() = default;

const fs::path& InputFile::path() const {
    return source_->name();
}

bool InputFile::can_reopen() const {
    return can_reopen_;
}

std::string_view InputFile::peek() {
    return source_->peek(64U << 10U);
}

std::size_t InputFile::read(std::span<char> into) {
    std::size_t filled = 0;
    while (filled < into.size()) {
        const std::size_t count = source_->peek().copy(&into[filled], into.size() - filled);
        if (count == 0) break;
        source_->take(count);
        filled += count;
    }
    return filled;
}

std::string InputFile::read_rest(std::size_t max_bytes) {
    return source_->take_rest(max_bytes);
}

}  // namespace stagesim
