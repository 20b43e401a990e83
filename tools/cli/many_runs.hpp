#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "command.hpp"
#include "stagesim/experiment/execution.hpp"
#include "stagesim/experiment/sweep_result.hpp"

// What the commands that run many simulations have in common.
namespace stagesim::cli {

inline constexpr Option threads_option{
    .name = "threads", .value = "N", .help = "Run on this many threads (default: all cores)"};
inline constexpr Option deadline_option{
    .name = "deadline", .value = "TIME", .help = "Count the runs that succeed within this time"};
inline constexpr Option csv_option{
    .name = "csv", .value = "FILE", .help = "Write a row for each run; - is standard output"};
inline constexpr Option report_option{
    .name = "report", .value = "FILE", .help = "Write the charts as one HTML page"};

/// Shows on standard error, if that is a terminal and the work takes a while, and is then erased.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void show(std::int64_t done, std::int64_t total);

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point started_ = Clock::now();
    Clock::time_point drawn_ = started_;
    std::optional<std::int64_t> done_at_start_;
};

/// On --threads threads, with progress shown on `bar`.
Execution execution_of(const Arguments& arguments, ProgressBar& bar);

/// As Arguments::output(), and fails at once if the file could not be written after the work.
/// To be called when the inputs have been read.
std::optional<std::filesystem::path> writable_output(const Arguments& arguments,
                                                     std::string_view name);

/// Where a sweep's or a merge's result goes.
class SweepOutputs {
public:
    explicit SweepOutputs(const Arguments& arguments);

    [[nodiscard]] const std::filesystem::path& csv() const { return csv_; }
    /// Returns whether the result meets its requirements.
    [[nodiscard]] Exit present(const SweepResult& result) const;

private:
    std::filesystem::path csv_;
    std::filesystem::path report_;
    bool json_;
};

}  // namespace stagesim::cli
