#include "stagesim/files.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
    void operator()(std::FILE* file) const {
        if (file != stdin && file != stdout) std::fclose(file);
    }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const fs::path& path, std::string_view action) {
    const int cause = errno;
    const std::string name =
        path == "-" && action == "write" ? "standard output" : printable(path.string());
    const std::string message =
        fmt::format("{}: cannot {}: {}", name, action, std::strerror(cause));
    if (cause == EPIPE) throw ClosedPipe(message);
    throw Error(message);
}

File open_for_reading(const fs::path& path) {
    File file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file) fail(path, "read");
    return file;
}

std::size_t read_some(const File& file, const fs::path& path, std::span<char> into) {
    const std::size_t count = std::fread(into.data(), 1, into.size(), file.get());
    if (std::ferror(file.get()) != 0) fail(path, "read");
    return count;
}

constexpr std::size_t chunk_bytes = 1 << 16;

template <class Read>
std::string read_to_end(const fs::path& path, std::size_t max_bytes, Read read) {
    std::string bytes;
    std::array<char, chunk_bytes> chunk;
    while (const std::size_t count = read(chunk)) {
        if (count > max_bytes - bytes.size()) {
            throw Error(fmt::format("{}: larger than the limit of {} MiB", printable(path.string()),
                                    max_bytes >> 20));
        }
        bytes.append(chunk.data(), count);
    }
    return bytes;
}

/// The temporary files that exist now, in a form that a signal handler may read.
std::array<std::atomic<const char*>, 64> unfinished_outputs;

void replace_unfinished(const char* old_path, const char* new_path) {
    for (std::atomic<const char*>& slot : unfinished_outputs) {
        const char* expected = old_path;
        if (slot.compare_exchange_strong(expected, new_path)) return;
    }
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
    const File file = open_for_reading(path);
    return read_to_end(path, max_bytes,
                       [&](std::span<char> into) { return read_some(file, path, into); });
}

struct InputFile::State {
    fs::path path;
    File file;  // Null if the bytes are in memory.
    std::string chunk;
    std::string_view raw;  // Read from the file, but not yet decoded.
    std::string peeked;    // Decoded, but not yet handed out.
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor{nullptr, ZSTD_freeDCtx};
    bool inside_frame = false;

    bool has_raw() {
        if (raw.empty() && file) {
            chunk.resize(chunk_bytes);
            raw = std::string_view(chunk).substr(0, read_some(file, path, chunk));
        }
        return !raw.empty();
    }

    void start() {
        constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";
        if (has_raw() && raw.starts_with(zstd_magic)) decompressor.reset(ZSTD_createDCtx());
    }

    std::size_t decode(std::span<char> into) {
        return decompressor ? decompress(into) : copy(into);
    }

    std::size_t copy(std::span<char> into) {
        const std::size_t count = raw.copy(into.data(), into.size());
        raw.remove_prefix(count);
        return file ? count + read_some(file, path, into.subspan(count)) : count;
    }

    std::size_t decompress(std::span<char> into) {
        ZSTD_outBuffer out{into.data(), into.size(), 0};
        while (out.pos < out.size && (has_raw() || inside_frame)) {
            ZSTD_inBuffer in{raw.data(), raw.size(), 0};
            const std::size_t before = out.pos;
            const std::size_t left = ZSTD_decompressStream(decompressor.get(), &out, &in);
            if (ZSTD_isError(left) != 0) refuse(ZSTD_getErrorName(left));
            inside_frame = left > 0;
            if (inside_frame && raw.empty() && out.pos == before) refuse("it is cut short");
            raw.remove_prefix(in.pos);
        }
        return out.pos;
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error(fmt::format("{}: damaged zstd data: {}", printable(path.string()), cause));
    }
};

InputFile::InputFile(const fs::path& path) : state_(std::make_unique<State>()) {
    state_->path = path;
    state_->file = open_for_reading(path);
    state_->start();
}

InputFile::InputFile(fs::path name, std::string_view bytes) : state_(std::make_unique<State>()) {
    state_->path = std::move(name);
    state_->raw = bytes;
    state_->start();
}

InputFile::InputFile(InputFile&& other) noexcept = default;
InputFile::~InputFile() = default;

const fs::path& InputFile::path() const {
    return state_->path;
}

bool InputFile::can_reopen() const {
    std::error_code absent;
    return state_->file && path() != "-" && fs::is_regular_file(path(), absent);
}

std::string_view InputFile::peek() {
    std::string& peeked = state_->peeked;
    const std::size_t held = peeked.size();
    peeked.resize(chunk_bytes);
    peeked.resize(held + state_->decode(std::span(peeked).subspan(held)));
    return peeked;
}

std::size_t InputFile::read(std::span<char> into) {
    const std::size_t count = state_->peeked.copy(into.data(), into.size());
    state_->peeked.erase(0, count);
    return count + state_->decode(into.subspan(count));
}

std::string InputFile::read_rest(std::size_t max_bytes) {
    return read_to_end(path(), max_bytes, [&](std::span<char> into) { return read(into); });
}

std::string_view InputFile::peek_raw() {
    return state_->raw.substr(0, chunk_bytes);
}

std::size_t InputFile::read_raw(std::span<char> into) {
    return state_->copy(into);
}

struct OutputFile::State {
    fs::path path;
    fs::path target;     // What a link at `path` points to.
    fs::path temporary;  // Empty for a device or a pipe, which cannot be replaced.
    bool renamed = false;
    File file;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{nullptr, ZSTD_freeCCtx};

    ~State() {
        if (temporary.empty()) return;
        if (!renamed) std::remove(temporary.c_str());
        replace_unfinished(temporary.c_str(), nullptr);
    }

    void put(const char* bytes, std::size_t count) const {
        if (count > 0 && std::fwrite(bytes, 1, count, file.get()) != count) fail(path, "write");
    }

    void compress(std::string_view bytes, ZSTD_EndDirective directive) const {
        std::array<char, chunk_bytes> chunk;
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        for (bool more = true; more;) {
            ZSTD_outBuffer out{chunk.data(), chunk.size(), 0};
            const std::size_t left = ZSTD_compressStream2(compressor.get(), &out, &in, directive);
            if (ZSTD_isError(left) != 0) throw Bug(ZSTD_getErrorName(left));
            put(chunk.data(), out.pos);
            more = directive == ZSTD_e_end ? left > 0 : in.pos < in.size;
        }
    }
};

OutputFile::OutputFile(const fs::path& path) : state_(std::make_unique<State>()) {
    static std::atomic<int> serial;
    State& state = *state_;
    state.path = path;
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    if (path == "-") {
        state.file.reset(stdout);
    } else if (fs::exists(status) && !fs::is_regular_file(status)) {
        state.file.reset(std::fopen(path.c_str(), "wb"));
    } else {
        state.target = fs::exists(status) ? fs::canonical(path) : path;
        state.temporary =
            state.target.parent_path() / fmt::format(".stagesim-{}-{}.tmp", getpid(), serial++);
        replace_unfinished(nullptr, state.temporary.c_str());
        state.file.reset(std::fopen(state.temporary.c_str(), "wbx"));
        if (state.file && fs::exists(status)) {
            fs::permissions(state.temporary, status.permissions(), absent);
        }
    }
    if (!state.file) fail(path, "write");
    if (path.extension() == ".zst") {
        state.compressor.reset(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(state.compressor.get(), ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(state.compressor.get(), ZSTD_c_checksumFlag, 1);
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
    if (state_->compressor) {
        state_->compress(bytes, ZSTD_e_continue);
    } else {
        state_->put(bytes.data(), bytes.size());
    }
}

void OutputFile::commit() {
    State& state = *state_;
    if (state.compressor) state.compress({}, ZSTD_e_end);
    if (std::fflush(state.file.get()) != 0) fail(state.path, "write");
    if (state.temporary.empty()) return;
    if (std::fclose(state.file.release()) != 0 ||
        std::rename(state.temporary.c_str(), state.target.c_str()) != 0) {
        fail(state.path, "write");
    }
    state.renamed = true;
}

void write_file(const fs::path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

void discard_unfinished_outputs() noexcept {
    for (const std::atomic<const char*>& slot : unfinished_outputs) {
        if (const char* path = slot.load()) unlink(path);
    }
}

}  // namespace stagesim
