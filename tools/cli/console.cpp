#include "console.hpp"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <unistd.h>

#include "stagesim/files.hpp"

namespace stagesim::cli {
namespace {

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace

Stream stream_beside(const std::optional<std::filesystem::path>& output) {
    return output && is_standard_output(*output) ? Stream::error : Stream::out;
}

void print(std::string_view text, Stream stream) {
    if (stream == Stream::out) {
        write_file("-", text);
    } else {
        std::fwrite(text.data(), 1, text.size(), stderr);
    }
}

void note(std::string_view text) {
    print(fmt::format("stagesim: {}\n", text), Stream::error);
}

bool is_terminal(Stream stream) {
    return isatty(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

Palette palette_of(Stream stream) {
    return {is_terminal(stream) && environment("NO_COLOR").empty() &&
            environment("TERM") != "dumb"};
}

}  // namespace stagesim::cli
