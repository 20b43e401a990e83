#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/csv.hpp"
#include "stagesim/files.hpp"

namespace stagesim {

/// Where a sweep's rows go. They are appended to a file beside the CSV, which outlives a kill, and
/// the CSV itself is replaced only when all are there. A stream gets them as they come.
class Journal {
public:
    /// Throws Error if another sweep is writing to the same CSV.
    Journal(std::filesystem::path csv, const std::vector<std::string>& keys);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Whether an earlier sweep left anything at journal_path().
    [[nodiscard]] bool has_leftover() const { return has_leftover_; }
    /// Keeps this many bytes of the leftover. Nothing is written before this call.
    void start(std::int64_t kept_bytes);

    void add(const std::vector<std::string>& values, const RunRow& row);
    /// Hands the rows so far to the system, after which a kill cannot lose them.
    void flush();
    void commit();

private:
    std::filesystem::path csv_;
    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::optional<OutputFile> stream_;
    std::string pending_;
    bool has_leftover_ = false;
    bool has_rows_ = false;
};

}  // namespace stagesim
