#include "experiment/journal.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/descriptor.hpp"
#include "stagesim/error.hpp"
#include "stagesim/experiment/sweep.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t chunk_bytes = 1 << 16;

}  // namespace

fs::path journal_path(const fs::path& csv) {
    if (csv.empty() || is_stream(csv)) return {};
    return fs::path(csv) += ".partial";
}

Journal::Journal(fs::path csv, const std::vector<std::string>& keys)
    : csv_(std::move(csv)), path_(journal_path(csv_)), pending_(csv_header(keys)) {
    if (path_.empty()) {
        stream_.emplace(csv_);
        return;
    }
    file_.reset(std::fopen(path_.c_str(), "ab"));
    if (!file_) cannot_write(csv_);
    // Other errors mean a file system without locks, as some clusters have.
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw Error(fmt::format("{}: another sweep is writing to it", printable(csv_.string())));
    }
    has_leftover_ = lseek(fileno(file_.get()), 0, SEEK_END) > 0;
}

Journal::~Journal() {
    if (file_ && !has_leftover_ && !has_rows_) std::remove(path_.c_str());
}

void Journal::start(std::int64_t kept_bytes) {
    if (file_ && ftruncate(fileno(file_.get()), kept_bytes) != 0) cannot_write(path_);
    if (kept_bytes > 0) pending_.clear();
    flush();
}

void Journal::add(const std::vector<std::string>& values, const RunRow& row) {
    append_csv_row(pending_, values, row);
    has_rows_ = true;
    if (pending_.size() >= chunk_bytes) flush();
}

void Journal::flush() {
    if (stream_) {
        stream_->write(pending_);
    } else if (std::fwrite(pending_.data(), 1, pending_.size(), file_.get()) != pending_.size() ||
               std::fflush(file_.get()) != 0) {
        cannot_write(path_);
    }
    pending_.clear();
}

void Journal::commit() {
    flush();
    if (stream_) return stream_->commit();
    // A copy and not a rename, so that the CSV is compressed or reached by a link like any output.
    OutputFile out(csv_);
    InputFile in(path_);
    std::array<char, chunk_bytes> chunk;
    while (const std::size_t count = in.read(chunk)) out.write({chunk.data(), count});
    out.commit();
    std::remove(path_.c_str());
    file_.reset();
}

}  // namespace stagesim
