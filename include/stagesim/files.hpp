#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace stagesim {

/// The bytes of a file, or of standard input for "-". Throws Error past `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = 256U << 20U);

/// A file that is replaced whole or not at all: nothing shows at its path before commit().
/// "-" is standard output, and a name that ends in ".zst" is compressed. Failures throw Error.
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace stagesim
