#include <optional>
#include <set>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include "stagesim/files.hpp"

namespace stagesim {
namespace {

/// The same under each of a file's names and links.
using FileIdentity = std::pair<dev_t, ino_t>;

thread_local int guards = 0;
thread_local std::set<FileIdentity> inputs;

/// Unset unless it is a regular file: a terminal or a socket may well be both input and output.
std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
    struct stat status {};
    const int failed = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
    if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

}  // namespace

InputGuard::InputGuard() {
    ++guards;
}

InputGuard::~InputGuard() {
    if (--guards == 0) inputs.clear();
}

void InputGuard::protect(const std::filesystem::path& path) {
    if (guards == 0) return;
    if (const auto file = identity_of(path)) inputs.insert(*file);
}

void InputGuard::release(const std::filesystem::path& path) {
    if (const auto file = identity_of(path)) inputs.erase(*file);
}

bool InputGuard::protects(const std::filesystem::path& path) {
    const auto file = identity_of(path);
    return file && inputs.contains(*file);
}

}  // namespace stagesim
