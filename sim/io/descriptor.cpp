#include "io/descriptor.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {

namespace fs = std::filesystem;

Descriptor Descriptor::duplicate(int number) {
    return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0));
}

Descriptor Descriptor::nameless() {
    std::string path = fs::temp_directory_path() / "stagesim-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (!file) cannot_write(path);
    unlink(path.c_str());
    return file;
}

bool Descriptor::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(number_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(count);
    }
    return true;
}

bool Descriptor::close() {
    return number_ < 0 || ::close(std::exchange(number_, -1)) == 0;
}

void cannot_read(const fs::path& path) {
    const char* cause = std::strerror(errno);
    throw Error(fmt::format("{}: cannot read: {}", name_of_input(path), cause));
}

void cannot_write(const fs::path& path) {
    const int cause = errno;
    const std::string message = fmt::format(
        "{}: cannot write: {}", path == "-" ? "standard output" : printable(path.string()),
        std::strerror(cause));
    if (cause == EPIPE) throw ClosedPipe(message);
    throw Error(message);
}

}  // namespace stagesim
