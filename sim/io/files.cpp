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
    const char* cause = std::strerror(errno);
    throw Error(fmt::format("{}: cannot {}: {}", printable(path.string()), action, cause));
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
    const File file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
    if (!file) fail(path, "read");
    std::string bytes;
    std::array<char, 1 << 16> chunk;
    while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
        if (count > max_bytes - bytes.size()) {
            throw Error(fmt::format("{}: larger than the limit of {} MiB", printable(path.string()),
                                    max_bytes >> 20));
        }
        bytes.append(chunk.data(), count);
    }
    if (std::ferror(file.get()) != 0) fail(path, "read");
    return bytes;
}

struct OutputFile::State {
    fs::path path;
    fs::path target;     // What a link at `path` points to.
    fs::path temporary;  // Empty for a device or a pipe, which cannot be replaced.
    File file;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{nullptr, ZSTD_freeCCtx};

    void put(const char* bytes, std::size_t count) const {
        if (count > 0 && std::fwrite(bytes, 1, count, file.get()) != count) fail(path, "write");
    }

    void compress(std::string_view bytes, ZSTD_EndDirective directive) const {
        std::array<char, 1 << 16> chunk;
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

OutputFile::~OutputFile() {
    if (!state_->temporary.empty()) std::remove(state_->temporary.c_str());
}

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
    state.temporary.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace stagesim
