#include "conform/transcript_files.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "stagesim/error.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim::conform {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
    throw Error(fmt::format("{}: {}", printable(path.string()), cause));
}

bool has_suffix(std::string_view name, std::string_view suffix) {
    if (name.ends_with(".zst")) name.remove_suffix(4);
    return name.ends_with(suffix);
}

/// The block that stands before each file in a tar archive.
class TarHeader {
public:
    static constexpr std::size_t block = 512;

    explicit TarHeader(InputFile& archive) : archive_(archive) {
        if (archive.read(bytes_) < block) refuse(archive.path(), "the archive is cut short");
    }

    [[nodiscard]] bool ends_archive() const { return name().empty(); }
    [[nodiscard]] bool is_file() const { return bytes_[156] == '0' || bytes_[156] == '\0'; }
    [[nodiscard]] std::string_view name() const { return field(0, name_length); }
    /// Such a name may have lost its end.
    [[nodiscard]] bool name_is_full() const { return name().size() == name_length; }

    [[nodiscard]] std::string read_content() const {
        const std::string_view octal = field(124, 12);
        std::size_t size = max_file_bytes;
        std::from_chars(octal.data(), octal.data() + octal.size(), size, 8);
        if (!field(257, 6).starts_with("ustar") || size >= max_file_bytes) {
            refuse(archive_.path(), "not a tar archive of transcripts");
        }
        std::string content((size + block - 1) / block * block, '\0');
        if (archive_.read(content) < content.size()) {
            refuse(archive_.path(), "the archive is cut short");
        }
        content.resize(size);
        return content;
    }

private:
    static constexpr std::size_t name_length = 100;

    [[nodiscard]] std::string_view field(std::size_t offset, std::size_t length) const {
        const std::string_view padded(&bytes_[offset], length);
        return padded.substr(0, padded.find('\0'));
    }

    InputFile& archive_;
    std::array<char, block> bytes_{};
};

void visit_archive(InputFile& archive, const TranscriptVisitor& visit) {
    bool found = false;
    while (true) {
        const TarHeader header(archive);
        if (header.ends_archive()) break;
        const std::string content = header.read_content();
        if (header.is_file() && (header.name().ends_with(".jsonl") || header.name_is_full())) {
            visit(fmt::format("{}:{}", archive.path().string(), header.name()), content);
            found = true;
        }
    }
    archive.read_rest();  // Damage shows in the checksum at the very end.
    if (!found) refuse(archive.path(), "the archive holds no .jsonl file");
}

}  // namespace

std::vector<fs::path> find_transcript_files(const fs::path& path) {
    std::vector<fs::path> files;
    try {
        if (!fs::is_directory(path)) return {path};
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
            const std::string name = entry.path().filename();
            if (!entry.is_directory() && (has_suffix(name, ".jsonl") || has_suffix(name, ".tar"))) {
                files.push_back(entry.path());
            }
        }
    } catch (const fs::filesystem_error& error) {
        refuse(path, "cannot read: " + error.code().message());
    }
    if (files.empty()) refuse(path, "no transcripts here (.jsonl, .jsonl.zst or .tar.zst)");
    std::ranges::sort(files);
    return files;
}

void for_each_transcript(const fs::path& file, const TranscriptVisitor& visit) {
    InputFile input(file);
    if (has_suffix(file.string(), ".tar")) {
        visit_archive(input, visit);
    } else {
        visit(file.string(), input.read_rest());
    }
}

}  // namespace stagesim::conform
