#include "io/read/byte_source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "io/descriptor.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

class FileProducer final : public Producer {
public:
    FileProducer(fs::path path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

    std::size_t produce(std::span<char> into) override {
        while (true) {
            const ssize_t count = read(file_.number(), into.data(), into.size());
            if (count >= 0) return count;
            if (errno != EINTR) cannot_read(path_);
        }
    }

private:
    fs::path path_;
    Descriptor file_;
};

class MemoryProducer final : public PieceProducer {
public:
    explicit MemoryProducer(std::string_view bytes) : bytes_(bytes) {}

private:
    std::string_view next_piece() override { return std::exchange(bytes_, {}); }

    std::string_view bytes_;
};

/// Spark's users know their logs by addresses such as s3://bucket/app and dbfs:/logs/app.
void refuse_if_remote(const fs::path& path) {
    const std::string& text = path.native();
    const std::size_t colon = text.find(":/");
    if (colon == std::string::npos || colon < 2 || text.find('/') < colon) return;
    const std::string scheme = text.substr(0, colon);
    if (scheme == "file") throw Error(printable(text) + R"(: give the path without "file:")");
    const std::string_view fetch = scheme.starts_with("s3")     ? "aws s3 cp ADDRESS -"
                                   : scheme.starts_with("http") ? "curl -fsSL ADDRESS"
                                   : scheme == "gs"             ? "gcloud storage cat ADDRESS"
                                   : scheme == "dbfs"           ? "databricks fs cat ADDRESS"
                                                                : "hadoop fs -cat ADDRESS";
    throw Error(
        fmt::format("{}: stagesim reads only local files. Copy it here, or pipe it to -, as "
                    "in: {} | stagesim import -",
                    printable(text), fetch));
}

}  // namespace

ByteSource::ByteSource(fs::path name, std::unique_ptr<Producer> producer)
    : name_(std::move(name)), producer_(std::move(producer)) {}

ByteSource ByteSource::of_file(const fs::path& path) {
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    if (!fs::exists(status)) refuse_if_remote(path);
    Descriptor file = path == "-" ? Descriptor::duplicate(STDIN_FILENO)
                                  : Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) cannot_read(path);
    InputGuard::protect(path);
    ByteSource source(path, std::make_unique<FileProducer>(path, std::move(file)));
    source.on_disk_ = path != "-" && fs::is_regular_file(status);
    return source;
}

ByteSource ByteSource::of_bytes(fs::path name, std::string_view bytes) {
    return {std::move(name), std::make_unique<MemoryProducer>(bytes)};
}

std::string_view ByteSource::take_some() {
    const std::string_view bytes = peek();
    take(bytes.size());
    return bytes;
}

std::string ByteSource::take_rest(std::size_t max_bytes) {
    std::string bytes;
    for (std::string_view piece = take_some(); !piece.empty(); piece = take_some()) {
        if (piece.size() > max_bytes - bytes.size()) {
            refuse(fmt::format("larger than the limit of {} MiB", max_bytes >> 20U));
        }
        bytes += piece;
    }
    return bytes;
}

void ByteSource::refuse(std::string_view cause) const {
    throw Error(fmt::format("{}: {}", name_of_input(name_), cause));
}

void ByteSource::refill(std::size_t count) {
    constexpr std::size_t usual_size = 128U << 10U;
    if (!ended_) {
        buffer_.resize(std::max(buffer_.size(), std::max(count, usual_size) + padding));
        std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        end_ -= std::exchange(begin_, 0);
    }
    try {
        while (!ended_ && end_ < count) {
            const std::size_t room = buffer_.size() - padding - end_;
            const std::size_t produced = producer_->produce({buffer_.data() + end_, room});
            end_ += produced;
            ended_ = produced == 0;
        }
    } catch (const Error& error) {
        ended_ = true;
        failure_ = std::current_exception();
        cut_short_ = dynamic_cast<const CutShort*>(&error) != nullptr;
    }
    if (failure_ && (!cut_short_ || begin_ == end_)) std::rethrow_exception(failure_);
}

std::size_t PieceProducer::produce(std::span<char> into) {
    if (piece_.empty()) piece_ = next_piece();
    const std::size_t count = piece_.copy(into.data(), into.size());
    piece_.remove_prefix(count);
    return count;
}

}  // namespace stagesim
