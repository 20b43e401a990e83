#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

namespace stagesim {

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() { close(); }

    /// A second descriptor of the same open file. The two share their position.
    static Descriptor duplicate(int number);
    /// A new file under $TMPDIR that has no name, and so cannot be left behind.
    static Descriptor nameless();

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int number() const { return number_; }

    // Both return false, with errno set, if the bytes may not have reached the file.
    [[nodiscard]] bool write(std::string_view bytes) const;
    bool close();

private:
    int number_;
};

/// Throw Error with the cause in errno, or ClosedPipe.
[[noreturn]] void cannot_read(const std::filesystem::path& path);
[[noreturn]] void cannot_write(const std::filesystem::path& path);

}  // namespace stagesim
