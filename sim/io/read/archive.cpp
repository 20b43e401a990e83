#include "io/read/archive.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <new>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "io/read/decompression.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

using namespace std::string_view_literals;

/// A libarchive reader that is fed from a ByteSource.
class ArchiveReader {
public:
    explicit ArchiveReader(ByteSource& input) : input_(input) {
        if (!handle_) throw std::bad_alloc();
    }

    [[nodiscard]] archive* handle() const { return handle_.get(); }
    /// Whether libarchive has asked for more than there is.
    [[nodiscard]] bool ran_dry() const { return ran_dry_; }

    int open() { return archive_read_open(handle(), this, nullptr, feed, nullptr); }

    /// Why the last call failed. If the input was to blame, throws what that threw.
    [[nodiscard]] std::string cause() const {
        if (input_failure_) std::rethrow_exception(input_failure_);
        const char* text = archive_error_string(handle());
        return printable(text != nullptr ? text : "it does not decompress");
    }

private:
    /// No exception may pass through C.
    static la_ssize_t feed(archive* /*handle*/, void* reader, const void** bytes) {
        auto& self = *static_cast<ArchiveReader*>(reader);
        try {
            const std::string_view piece = self.input_.take_some();
            self.ran_dry_ = piece.empty();
            *bytes = piece.data();
            return std::ssize(piece);
        } catch (const CutShort&) {
            self.ran_dry_ = true;
        } catch (...) {
            self.input_failure_ = std::current_exception();
        }
        return ARCHIVE_FATAL;
    }

    ByteSource& input_;
    std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(),
                                                                   archive_read_free};
    std::exception_ptr input_failure_;
    bool ran_dry_ = false;
};

/// One compressed stream, which libarchive takes for an archive with a single member.
template <int (*enable_filter)(archive*)>
class Filtered final : public Decompressor {
public:
    Filtered(ByteSource source, std::string_view codec)
        : Decompressor(std::move(source), codec), reader_(input()) {
        enable_filter(reader_.handle());
        archive_read_support_format_raw(reader_.handle());
        archive_read_support_format_empty(reader_.handle());
        check(reader_.open());
        archive_entry* entry = nullptr;
        empty_ = check(archive_read_next_header(reader_.handle(), &entry)) == ARCHIVE_EOF;
        require(archive_filter_code(reader_.handle(), 0) != ARCHIVE_FILTER_NONE, "bad header");
    }

private:
    std::string_view next_piece() override {
        if (empty_) return {};
        const void* bytes = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        check(archive_read_data_block(reader_.handle(), &bytes, &size, &offset));
        return {static_cast<const char*>(bytes), size};
    }

    int check(int status) const {
        if (status >= ARCHIVE_OK) return status;
        if (reader_.ran_dry()) cut_short();
        require(false, reader_.cause());
        return status;
    }

    ArchiveReader reader_;
    bool empty_ = false;
};

struct ArchiveFormat {
    std::string_view name;
    std::size_t magic_offset;
    std::string_view magic;
    int (*enable_for_file)(archive*);
    int (*enable_for_stream)(archive*);  ///< Null if its index must be read first.
};

const ArchiveFormat* format_of(ByteSource& source) {
    static constexpr auto formats = std::to_array<ArchiveFormat>({
        {"zip", 0, "PK\x03\x04", archive_read_support_format_zip_seekable,
         archive_read_support_format_zip_streamable},
        {"7z archive", 0, "7z\xbc\xaf\x27\x1c", archive_read_support_format_7zip, nullptr},
        {"tar archive", 257, "ustar\0"sv, archive_read_support_format_tar,
         archive_read_support_format_tar},
        {"tar archive", 257, "ustar  \0"sv, archive_read_support_format_tar,
         archive_read_support_format_tar},
    });
    const std::string_view head = source.peek(512);
    for (const ArchiveFormat& format : formats) {
        const std::size_t offset = std::min(format.magic_offset, head.size());
        if (head.substr(offset).starts_with(format.magic)) return &format;
    }
    return nullptr;
}

/// libarchive converts names to the thread's locale, and loses those that it cannot convert.
class Utf8Locale {
public:
    Utf8Locale() = default;
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { uselocale(previous_); }

private:
    static locale_t utf8() {
        static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t previous_ = uselocale(utf8());
};

class Archive {
public:
    Archive(ByteSource& input, const ArchiveFormat& format)
        : input_(input), format_(format), reader_(input) {
        if (input.is_on_disk()) {
            constexpr std::size_t block_size = 128U << 10U;
            format.enable_for_file(reader_.handle());
            check(archive_read_open_filename(reader_.handle(), input.name().c_str(), block_size));
        } else if (format.enable_for_stream != nullptr) {
            format.enable_for_stream(reader_.handle());
            check(reader_.open());
        } else {
            input.refuse(fmt::format("a {} can be read only as a file of its own", format.name));
        }
    }

    /// Null after the last.
    archive_entry* next_entry() {
        const Utf8Locale utf8;
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(reader_.handle(), &entry);
        if (status == ARCHIVE_EOF) return nullptr;
        if (status != ARCHIVE_WARN) check(status);
        if (archive_entry_is_data_encrypted(entry) != 0) {
            input_.refuse(fmt::format("the {} needs a password; unpack it first", format_.name));
        }
        return entry;
    }

    std::size_t read(std::span<char> into) {
        return check(archive_read_data(reader_.handle(), into.data(), into.size()));
    }

    /// Damage may show only in the checksum at the very end of a compressed archive.
    void read_to_end() {
        try {
            while (!input_.is_on_disk() && !input_.take_some().empty()) continue;
        } catch (const CutShort& cut) {
            throw Error(cut.what());
        }
    }

private:
    la_ssize_t check(la_ssize_t result) const {
        if (result >= ARCHIVE_OK) return result;
        input_.refuse(
            fmt::format("the {} is cut short or corrupt: {}", format_.name, reader_.cause()));
    }

    ByteSource& input_;
    const ArchiveFormat& format_;
    ArchiveReader reader_;
};

class MemberProducer final : public Producer {
public:
    explicit MemberProducer(Archive& archive) : archive_(archive) {}

    std::size_t produce(std::span<char> into) override { return archive_.read(into); }

private:
    Archive& archive_;
};

/// Some Windows tools separate folders with backslashes.
std::filesystem::path path_of(archive_entry* entry) {
    const char* text = archive_entry_pathname(entry);
    std::string name = text != nullptr ? text : "?";
    std::ranges::replace(name, '\\', '/');
    return std::filesystem::path(name).lexically_normal().relative_path();
}

}  // namespace

std::span<const Codec> archive_codecs() {
    static constexpr std::array codecs{
        Codec::of<Filtered<archive_read_support_filter_bzip2>>("bzip2", "BZh"),
        Codec::of<Filtered<archive_read_support_filter_xz>>("xz", "\3757zXZ\0"sv),
        Codec::of<Filtered<archive_read_support_filter_lzma>>("lzma", "]\0\0"sv),
        Codec::of<Filtered<archive_read_support_filter_lzip>>("lzip", "LZIP\1"),
        Codec::of<Filtered<archive_read_support_filter_lz4>>("lz4", "\x04\x22\x4d\x18"),
        Codec::of<Filtered<archive_read_support_filter_lz4>>("lz4", "\x02\x21\x4c\x18")};
    return codecs;
}

bool is_archive(ByteSource& source) {
    return format_of(source) != nullptr;
}

void for_each_member(ByteSource& source, const MemberVisitor& visit) {
    const ArchiveFormat* format = format_of(source);
    if (format == nullptr) source.refuse("not a zip, tar or 7z archive");
    Archive archive(source, *format);
    while (archive_entry* entry = archive.next_entry()) {
        const std::filesystem::path name = path_of(entry);
        if (archive_entry_filetype(entry) != AE_IFREG || !name.has_filename()) continue;
        visit(name, {name_of_input(source.name()) + ": " + name.string(),
                     std::make_unique<MemberProducer>(archive)});
    }
    archive.read_to_end();
}

}  // namespace stagesim
