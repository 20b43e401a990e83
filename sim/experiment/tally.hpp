#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/gate/gate.hpp"
#include "experiment/row.hpp"
#include "experiment/statistics.hpp"

namespace stagesim {

/// Turns the rows of one point into its statistics.
class PointTally {
public:
    explicit PointTally(std::optional<Duration> deadline) : deadline_(deadline) {}

    void add(const RunRow& row);
    /// There must be some row.
    [[nodiscard]] PointResult result() const;
    /// Equal for two points whose runs had the same events.
    [[nodiscard]] std::uint64_t digest() const { return digest_; }

private:
    std::optional<Duration> deadline_;
    PointResult counts_;
    std::int64_t in_time_ = 0;
    DurationHistogram durations_;
    double core_hours_ = 0;
    std::optional<double> cost_;
    double task_time_ = 0;
    double wasted_time_ = 0;
    std::map<Reason, std::int64_t> reasons_;
    std::uint64_t digest_ = 0;
};

/// Turns a sweep's rows, given in order, into its result. Of a finished point it keeps only the
/// statistics, and of the first a bit for each run, to pair the others with.
class SweepTally {
public:
    /// The requirements must outlive it.
    SweepTally(std::vector<std::string> keys, std::optional<Duration> deadline,
               const std::vector<Requirement>& requirements);

    void add(const std::vector<std::string>& values, const RunRow& row);
    [[nodiscard]] SweepResult finish() &&;

private:
    struct OpenPoint {
        std::vector<std::string> values;
        PointTally tally;
        Gate gate;
        std::size_t runs = 0;
        std::int64_t gained = 0;
        std::int64_t lost = 0;
    };

    void close_point();

    const std::vector<Requirement>& requirements_;
    SweepResult result_;
    std::optional<OpenPoint> point_;
    std::int64_t rows_ = 0;
    bool whole_ = true;  // No row has been left to another shard.
    std::vector<bool> first_succeeded_;
    std::uint64_t first_digest_ = 0;
};

}  // namespace stagesim
