#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "stagesim/files.hpp"

// Both functions throw Error, naming the path, if it cannot be read or holds no transcript.
namespace stagesim::conform {

/// The path itself, or for a folder the transcripts and archives anywhere below it, sorted.
std::vector<std::filesystem::path> find_transcript_files(const std::filesystem::path& path);

using TranscriptVisitor = std::function<void(InputFile& transcript)>;

/// Visits the file, or if it is an archive, each `.jsonl` file in it.
void for_each_transcript(const std::filesystem::path& file, const TranscriptVisitor& visit);

}  // namespace stagesim::conform
