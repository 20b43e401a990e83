#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "stagesim/error.hpp"
#include "stagesim/sink.hpp"

namespace stagesim {

inline constexpr std::size_t max_file_bytes = 256U << 20U;

/// The bytes of a file as they are stored, or of standard input for "-". Throws Error past
/// `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = max_file_bytes);

/// Compressed data that stops in the middle. All that came before the cut has been handed out.
class CutShort : public Error {
public:
    using Error::Error;
};

class ByteSource;

/// A file that is read once, piece by piece. "-" is standard input. Compression is told from the
/// first bytes, and undone. Failures throw Error.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    /// Reads `bytes`, which must outlive it, as if they were the file of that name.
    InputFile(std::filesystem::path name, std::string_view bytes);
    explicit InputFile(ByteSource stored);
    InputFile(InputFile&& other) noexcept;
    ~InputFile();

    [[nodiscard]] const std::filesystem::path& path() const;
    /// Whether opening path() again gives the same bytes, as it does not for a pipe.
    [[nodiscard]] bool can_reopen() const;

    /// At least the next 64 KiB, or all that is left. They stay unread.
    std::string_view peek();
    /// Fills `into`, unless the file ends first. Returns the number of bytes.
    std::size_t read(std::span<char> into);
    std::string read_rest(std::size_t max_bytes = max_file_bytes);

    /// The decompressed bytes, for the library's own readers.
    ByteSource& source() { return *source_; }

private:
    bool can_reopen_;
    std::unique_ptr<ByteSource> source_;
};

/// While one exists, an OutputFile on its thread refuses every file that the thread has read.
class InputGuard {
public:
    InputGuard();
    InputGuard(const InputGuard&) = delete;
    InputGuard& operator=(const InputGuard&) = delete;
    ~InputGuard();

    /// Counts a file as read, although it is opened later or never.
    static void protect(const std::filesystem::path& path);
    /// For a file that is read in order to be replaced.
    static void release(const std::filesystem::path& path);
    static bool protects(const std::filesystem::path& path);
};

/// Whoever read the output has gone, as `head` does.
class ClosedPipe : public Error {
public:
    using Error::Error;
};

/// A file that is replaced whole or not at all: nothing shows at its path before commit(). As with
/// `cp`, links are followed, a read-only file is refused, and an old file keeps its owner and its
/// mode. A stream is written to as it is. A name that ends in ".zst" is compressed. Failures throw
/// Error.
class OutputFile : public Sink {
public:
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile() override;

    void write(std::string_view bytes) override;
    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether an output is "-", a pipe, a device, or a file that is already open for this process to
/// write to, such as /dev/stdout.
bool is_stream(const std::filesystem::path& output);
/// Whether it is "-", or another name for the same.
bool is_standard_output(const std::filesystem::path& output);

/// Deletes what every uncommitted OutputFile has written. A signal handler may call it.
void discard_unfinished_outputs() noexcept;

}  // namespace stagesim
