#include "conform/transcript_files.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/read/archive.hpp"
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
    if (!is_archive(input.source())) return visit(input);
    bool found = false;
    for_each_member(input.source(), [&](const fs::path& name, ByteSource stored) {
        if (!has_suffix(name.native(), ".jsonl")) return;
        InputFile member(std::move(stored));
        visit(member);
        found = true;
    });
    if (!found) refuse(file, "the archive holds no .jsonl file");
}

}  // namespace stagesim::conform
