#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "stagesim/error.hpp"

namespace stagesim {

inline constexpr std::size_t max_file_bytes = 256U << 20U;

/// The bytes of a file, or of standard input for "-". Throws Error past `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = max_file_bytes);

/// A file that is read once, piece by piece. "-" is standard input, and zstd is decompressed.
/// Failures throw Error.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    /// Reads `bytes`, which must outlive it, as if they were the file of that name.
    InputFile(std::filesystem::path name, std::string_view bytes);
    InputFile(InputFile&& other) noexcept;
    ~InputFile();

    [[nodiscard]] const std::filesystem::path& path() const;
    /// Whether opening path() again gives the same bytes, as it does not for a pipe.
    [[nodiscard]] bool can_reopen() const;

    /// The next 64 KiB, or all that is left. They stay unread.
    std::string_view peek();
    /// Fills `into`, unless the file ends first. Returns the number of bytes.
    std::size_t read(std::span<char> into);
    std::string read_rest(std::size_t max_bytes = max_file_bytes);

    /// The same for the bytes as they are stored, for a caller with codecs of its own. They do not
    /// mix with the three above, though peek_raw() may come before those.
    std::string_view peek_raw();
    std::size_t read_raw(std::span<char> into);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Whoever read the output has gone, as `head` does.
class ClosedPipe : public Error {
public:
    using Error::Error;
};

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

/// Deletes what every uncommitted OutputFile has written. A signal handler may call it.
void discard_unfinished_outputs() noexcept;

}  // namespace stagesim
