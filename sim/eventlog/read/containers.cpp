#include "eventlog/read/containers.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <unistd.h>
#include <zip.h>

#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

namespace fs = std::filesystem;
using File = std::shared_ptr<std::FILE>;

constexpr std::size_t most_files = 100'000;

[[noreturn]] void fail_to_read(std::string_view cause) {
    throw Error(fmt::format("cannot read: {}", cause));
}

File own(std::FILE* file) {
    if (file == nullptr) fail_to_read(std::strerror(errno));
    return {file, [](std::FILE* owned) {
                if (owned != stdin) std::fclose(owned);
            }};
}

/// Yields `head`, then the rest of the file.
ByteSource source_of_file(File file, std::string head = {}) {
    return [file = std::move(file), head = std::move(head)](std::span<char> buffer) mutable {
        std::size_t count = head.copy(buffer.data(), buffer.size());
        head.erase(0, count);
        if (count == 0) count = std::fread(buffer.data(), 1, buffer.size(), file.get());
        if (std::ferror(file.get()) != 0) fail_to_read(std::strerror(errno));
        return count;
    };
}

/// Checksum files, and what macOS adds to a zip.
bool is_hidden(const fs::path& name) {
    return std::any_of(name.begin(), name.end(), [](const fs::path& step) {
        return (step.native().starts_with('.') && step != ".") || step == "__MACOSX";
    });
}

void check_count(std::size_t count) {
    if (count > most_files) throw Error(fmt::format("holds more than {} files", most_files));
}

std::vector<StoredFile> list_folder(const fs::path& folder) {
    std::vector<StoredFile> files;
    std::error_code error;
    std::size_t seen = 0;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        check_count(++seen);
        const fs::path& path = entry->path();
        std::error_code dangling;
        if (is_hidden(path.filename())) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(dangling)) {
            files.push_back({path.lexically_relative(folder), [path] {
                                 return source_of_file(own(std::fopen(path.c_str(), "rb")));
                             }});
        }
    }
    if (error) fail_to_read(error.message());
    return files;
}

/// A zip's index is at its end, so one that arrives through a pipe is stored first.
File make_seekable(const File& file, const ByteSource& source) {
    if (std::fseek(file.get(), 0, SEEK_SET) == 0) return file;
    File copy = own(std::tmpfile());
    std::array<char, 1 << 16> buffer;
    while (const std::size_t count = source(buffer)) {
        if (std::fwrite(buffer.data(), 1, count, copy.get()) != count) break;
    }
    if (std::fflush(copy.get()) != 0 || std::ferror(copy.get()) != 0) {
        throw Error(fmt::format("cannot store the zip: {}", std::strerror(errno)));
    }
    std::rewind(copy.get());
    return copy;
}

std::shared_ptr<zip_t> open_zip(const File& file) {
    // libzip closes the stream that it is given.
    std::FILE* stream = fdopen(dup(fileno(file.get())), "rb");
    if (stream == nullptr) fail_to_read(std::strerror(errno));
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_filep_create(stream, 0, -1, &error);
    zip_t* zip = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (zip != nullptr) return {zip, zip_discard};
    zip_source_free(source);
    throw Error(fmt::format("the zip is cut short or corrupt: {}", cause));
}

ByteSource source_of_entry(const std::shared_ptr<zip_t>& zip, zip_uint64_t index) {
    zip_file_t* opened = zip_fopen_index(zip.get(), index, 0);
    if (opened == nullptr) fail_to_read(zip_strerror(zip.get()));
    const std::shared_ptr<zip_file_t> entry(opened, [zip](zip_file_t* file) { zip_fclose(file); });
    return [entry](std::span<char> buffer) {
        const zip_int64_t count = zip_fread(entry.get(), buffer.data(), buffer.size());
        if (count < 0) {
            throw Error(fmt::format("corrupt zip entry: {}", zip_file_strerror(entry.get())));
        }
        return static_cast<std::size_t>(count);
    };
}

std::vector<StoredFile> list_zip(const std::shared_ptr<zip_t>& zip) {
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(zip.get(), 0));
    check_count(count);
    std::vector<StoredFile> files;
    for (zip_uint64_t index = 0; index < count; ++index) {
        const char* text = zip_get_name(zip.get(), index, 0);
        if (text == nullptr) fail_to_read(zip_strerror(zip.get()));
        const fs::path name = text;
        if (!name.has_filename() || is_hidden(name)) continue;
        files.push_back({name, [zip, index] { return source_of_entry(zip, index); }});
    }
    return files;
}

}  // namespace

std::vector<StoredFile> list_files(const fs::path& path) {
    std::error_code absent;
    if (path != "-" && fs::is_directory(path, absent)) return list_folder(path);
    const File file = own(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
    std::string head(zip_magic.size(), '\0');
    head.resize(source_of_file(file)(head));
    ByteSource source = source_of_file(file, head);
    if (head == zip_magic) return list_zip(open_zip(make_seekable(file, source)));
    return {{.open = [source = std::move(source)] { return source; }}};
}

}  // namespace stagesim::eventlog
