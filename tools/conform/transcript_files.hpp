#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Both functions throw Error, naming the path, if it cannot be read or holds no transcript.
namespace stagesim::conform {

/// The path itself, or for a folder the transcripts and archives anywhere below it, sorted.
std::vector<std::filesystem::path> find_transcript_files(const std::filesystem::path& path);

using TranscriptVisitor = std::function<void(const std::string& name, std::string_view text)>;

/// Visits the file's text, or if it is a tar archive, that of each `.jsonl` file in it.
void for_each_transcript(const std::filesystem::path& file, const TranscriptVisitor& visit);

}  // namespace stagesim::conform
