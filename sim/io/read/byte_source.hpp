#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stagesim {

/// Where a ByteSource gets its bytes: a file, a decompressor, a member of an archive.
class Producer {
public:
    virtual ~Producer() = default;
    /// Fills the front of `into` and returns how much of it; 0 at the end. Throws Error.
    virtual std::size_t produce(std::span<char> into) = 0;
};

/// Bytes in order, which a reader can look at before it takes them. Every input is read through
/// one. CutShort is thrown only once all that came before the cut has been taken.
class ByteSource {
public:
    /// This many bytes after any that peek() shows can be read, as simdjson needs.
    static constexpr std::size_t padding = 128;

    ByteSource(std::filesystem::path name, std::unique_ptr<Producer> producer);
    /// The file as it is stored. "-" is standard input.
    static ByteSource of_file(const std::filesystem::path& path);
    /// `bytes` must outlive the result.
    static ByteSource of_bytes(std::filesystem::path name, std::string_view bytes);

    [[nodiscard]] const std::filesystem::path& name() const { return name_; }
    /// Whether the file at name() holds these very bytes, and can be opened again.
    [[nodiscard]] bool is_on_disk() const { return on_disk_; }

    /// The bytes not yet taken: at least `count`, unless the source ends first. They stay where
    /// they are until the next peek() that needs more.
    std::string_view peek(std::size_t count = 1) {
        if (end_ - begin_ < count) refill(count);
        return {buffer_.data() + begin_, end_ - begin_};
    }
    void take(std::size_t count) {
        begin_ += count;
        offset_ += count;
    }
    /// Takes all that one peek() shows. Empty at the end.
    std::string_view take_some();
    /// Throws Error if there are more than `max_bytes`.
    std::string take_rest(std::size_t max_bytes);
    /// How many bytes have been taken.
    [[nodiscard]] std::size_t offset() const { return offset_; }

    /// Throws Error, naming the source.
    [[noreturn]] void refuse(std::string_view cause) const;

private:
    void refill(std::size_t count);

    std::filesystem::path name_;
    std::unique_ptr<Producer> producer_;
    std::vector<char> buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::size_t offset_ = 0;
    std::exception_ptr failure_;
    bool cut_short_ = false;
    bool ended_ = false;
    bool on_disk_ = false;
};

/// For a producer that gets its bytes in pieces of its own size.
class PieceProducer : public Producer {
public:
    std::size_t produce(std::span<char> into) final;

protected:
    /// Valid until the next call. Empty at the end.
    virtual std::string_view next_piece() = 0;

private:
    std::string_view piece_;
};

}  // namespace stagesim
