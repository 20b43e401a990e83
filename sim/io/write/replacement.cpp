#include "io/write/replacement.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "io/write/destination.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

/// The named drafts that exist now, in a form that a signal handler may read.
std::array<std::atomic<const char*>, 64> drafts;

void replace_in_drafts(const char* old_path, const char* new_path) {
    for (std::atomic<const char*>& slot : drafts) {
        const char* expected = old_path;
        if (slot.compare_exchange_strong(expected, new_path)) return;
    }
}

bool has_access_list(const fs::path& path) {
#ifdef __linux__
    return getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
#else
    return false;
#endif
}

bool take_owner_and_mode(const Descriptor& draft, const struct stat& old) {
    return fchown(draft.number(), old.st_uid, old.st_gid) == 0 &&
           fchmod(draft.number(), old.st_mode & ALLPERMS) == 0;
}

/// Signals wait until it is gone.
class Uninterrupted {
public:
    Uninterrupted() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &previous_);
    }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
    sigset_t previous_{};
};

}  // namespace

Replacement::Replacement(fs::path path) : path_(std::move(path)), target_(follow_links(path_)) {
    struct stat old {};
    if (stat(target_.c_str(), &old) != 0) {
        create_named_draft(DEFFILEMODE);
        if (!draft_) cannot_write(path_);
        return;
    }
    // The system would let root through, who did not mean to lose the file either.
    if ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {
        throw Error(printable(path_.string()) + ": cannot write: the file is read-only");
    }
    if (access(target_.c_str(), W_OK) != 0) cannot_write(path_);
    if (old.st_nlink == 1 && !has_access_list(target_)) create_named_draft(S_IRUSR | S_IWUSR);
    if (!draft_ || !take_owner_and_mode(draft_, old)) {
        discard_named_draft();
        draft_ = Descriptor::nameless();
    }
}

void Replacement::commit() {
    if (draft_path_.empty()) return copy_into_target();
    // A network file system reports a failed write only when a descriptor is closed.
    if (!Descriptor::duplicate(draft_.number()).close()) cannot_write(path_);
    if (std::rename(draft_path_.c_str(), target_.c_str()) == 0) return;
    if (errno != EBUSY) cannot_write(path_);
    copy_into_target();  // The file is a mount point, as in a container.
}

void Replacement::create_named_draft(unsigned mode) {
    static std::atomic<int> serial;
    draft_path_ = target_.parent_path() / fmt::format(".stagesim-{}-{}.tmp", getpid(), serial++);
    replace_in_drafts(nullptr, draft_path_.c_str());
    draft_ = Descriptor(open(draft_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (draft_) return;
    replace_in_drafts(draft_path_.c_str(), nullptr);
    draft_path_.clear();
}

void Replacement::discard_named_draft() {
    if (draft_path_.empty()) return;
    unlink(draft_path_.c_str());
    replace_in_drafts(draft_path_.c_str(), nullptr);
    draft_path_.clear();
}

void Replacement::copy_into_target() const {
    const Uninterrupted uninterrupted;
    Descriptor file(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
    struct stat old {};
    if (!file || fstat(file.number(), &old) != 0) cannot_write(path_);
    // Room is made first, so that a full disk leaves the old bytes as they were.
    const off_t size = lseek(draft_.number(), 0, SEEK_END);
    if (size > old.st_size) {
        if (const int cause = posix_fallocate(file.number(), old.st_size, size - old.st_size)) {
            if (ftruncate(file.number(), old.st_size) == 0) errno = cause;
            cannot_write(path_);
        }
    }
    std::array<char, 1U << 16U> chunk;
    for (off_t copied = 0; copied < size;) {
        const ssize_t count = pread(draft_.number(), chunk.data(), chunk.size(), copied);
        if (count <= 0 || !file.write(std::string_view(chunk.data(), count))) cannot_write(path_);
        copied += count;
    }
    if (ftruncate(file.number(), size) != 0 || !file.close()) cannot_write(path_);
}

void discard_unfinished_outputs() noexcept {
    for (const std::atomic<const char*>& slot : drafts) {
        if (const char* path = slot.load()) unlink(path);
    }
}

}  // namespace stagesim
