#include "eventlog/read/containers.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <zip.h>

#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 100'000;

[[noreturn]] void fail_to_read(std::string_view cause) {
    throw Error(fmt::format("cannot read: {}", cause));
}

ByteSource source_of_file(InputFile file) {
    return [shared = std::make_shared<InputFile>(std::move(file))](std::span<char> buffer) {
        return shared->read_raw(buffer);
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

/// A zip's index is at its end, so one that arrives through a pipe is stored first.
std::FILE* open_seekable(InputFile& file) {
    std::FILE* stream = file.can_reopen() ? std::fopen(file.path().c_str(), "rb") : std::tmpfile();
    if (stream == nullptr) fail_to_read(std::strerror(errno));
    if (file.can_reopen()) return stream;
    std::array<char, 1 << 16> buffer;
    while (const std::size_t count = file.read_raw(buffer)) {
        if (std::fwrite(buffer.data(), 1, count, stream) != count) break;
    }
    if (std::fflush(stream) != 0 || std::ferror(stream) != 0) {
        const std::string cause = std::strerror(errno);
        std::fclose(stream);
        throw Error(fmt::format("cannot store the zip: {}", cause));
    }
    return stream;
}

/// Takes over the stream.
std::shared_ptr<zip_t> open_zip(std::FILE* stream) {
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
            files.push_back({path.lexically_relative(folder),
                             [path] { return source_of_file(InputFile(path)); }});
        }
    }
    if (error) fail_to_read(error.message());
    return files;
}

std::vector<StoredFile> unpack(InputFile file) {
    if (file.peek_raw().starts_with(zip_magic)) return list_zip(open_zip(open_seekable(file)));
    return {{.open = [source = source_of_file(std::move(file))] { return source; }}};
}

}  // namespace stagesim::eventlog
