#include "io/write/destination.hpp"

#include <cerrno>
#include <charconv>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.hpp"
#include "stagesim/files.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

constexpr const char* descriptor_folder = "/dev/fd";

std::optional<int> descriptor_named(const fs::path& path) {
    const std::string name = path.filename();
    int number = 0;
    const char* end = name.data() + name.size();
    std::error_code absent;
    const bool named = !name.empty() && std::from_chars(name.data(), end, number).ptr == end &&
                       fs::equivalent(path.parent_path(), descriptor_folder, absent);
    return named ? std::optional(number) : std::nullopt;
}

bool is_open_on(int descriptor, const fs::path& path) {
    struct stat open {};
    struct stat named {};
    return fstat(descriptor, &open) == 0 && stat(path.c_str(), &named) == 0 &&
           open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

/// Any other descriptor is the program's own, such as one from mkstemp(), and is no stream.
bool is_redirection(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO ||
           (flags >= 0 && (flags & O_APPEND) != 0);
}

}  // namespace

fs::path follow_links(const fs::path& path) {
    constexpr int most_links = 40;
    fs::path end = path;
    std::error_code absent;
    // A descriptor looks like a link to its file, but has a position of its own.
    for (int links = 0; fs::is_symlink(end, absent) && !descriptor_named(end); ++links) {
        errno = ELOOP;
        if (links == most_links) cannot_write(path);
        end = end.parent_path() / fs::read_symlink(end);
    }
    return end;
}

std::optional<int> open_descriptor_of(const fs::path& output) {
    if (output == "-") return STDOUT_FILENO;
    if (const auto named = descriptor_named(follow_links(output))) return named;
    std::error_code absent;
    if (!fs::is_regular_file(output, absent)) return std::nullopt;
    for (const fs::directory_entry& entry : fs::directory_iterator(descriptor_folder, absent)) {
        const std::optional<int> number = descriptor_named(entry.path());
        if (number && is_redirection(*number) && is_open_on(*number, output)) return number;
    }
    return std::nullopt;
}

bool is_stream(const fs::path& output) {
    std::error_code absent;
    return fs::is_other(output, absent) || open_descriptor_of(output);
}

bool is_standard_output(const fs::path& output) {
    return open_descriptor_of(output) == STDOUT_FILENO;
}

}  // namespace stagesim
