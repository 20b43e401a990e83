#include <cstdio>
#include <optional>

#include <fcntl.h>

#include "io/descriptor.hpp"
#include "io/write/compressor.hpp"
#include "io/write/destination.hpp"
#include "io/write/replacement.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {

namespace fs = std::filesystem;

struct OutputFile::State {
    fs::path path;
    std::optional<Replacement> replacement;
    Descriptor stream;  // Unless there is a replacement.
    std::optional<Compressor> compressor;
    std::string pending;

    void put(std::string_view bytes) {
        constexpr std::size_t block_size = 64U << 10U;
        if (pending.size() + bytes.size() < block_size) {
            pending += bytes;
        } else {
            flush(bytes);
        }
    }

    void flush(std::string_view more = {}) {
        const Descriptor& file = replacement ? replacement->draft() : stream;
        if (!file.write(pending) || !file.write(more)) cannot_write(path);
        pending.clear();
    }

    void refuse_an_input() const {
        if (path == "-" || !InputGuard::protects(path)) return;
        throw Error(printable(path.string()) + " is also an input, and would be overwritten");
    }
};

OutputFile::OutputFile(const fs::path& path) : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.path = path;
    state.refuse_an_input();
    std::error_code absent;
    if (const std::optional<int> descriptor = open_descriptor_of(path)) {
        std::fflush(stdout);  // What the program has printed comes first.
        state.stream = Descriptor::duplicate(*descriptor);
    } else if (fs::exists(path, absent) && !fs::is_regular_file(path, absent)) {
        state.stream = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        state.replacement.emplace(path);
    }
    if (!state.replacement && !state.stream) cannot_write(path);
    if (path.extension() == ".zst") {
        state.compressor.emplace([&state](std::string_view bytes) { state.put(bytes); });
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
    state_->compressor ? state_->compressor->write(bytes) : state_->put(bytes);
}

void OutputFile::commit() {
    State& state = *state_;
    state.refuse_an_input();  // It may have been read since it was opened.
    if (state.compressor) state.compressor->finish();
    state.flush();
    if (state.replacement) state.replacement->commit();
}

void write_file(const fs::path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace stagesim
