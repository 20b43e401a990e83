#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "experiment/row.hpp"
#include "stagesim/experiment/deferred_simulator.hpp"

namespace stagesim {

/// Runs one point of a sweep, from any number of threads. It has the point's simulator only from
/// the first of the runs that it expects to the last, so memory follows the points in use.
class PointRunner {
public:
    PointRunner(const DeferredSimulator& point, std::int64_t runs)
        : point_(point), runs_left_(runs) {}

    RunRow run(std::uint64_t seed) {
        std::call_once(made_, [&] { simulator_ = point_.make_simulator(); });
        const RunRow row = run_row(simulator_.value(), seed);
        if (--runs_left_ == 0) simulator_.reset();
        return row;
    }

private:
    const DeferredSimulator& point_;
    std::atomic<std::int64_t> runs_left_;
    std::once_flag made_;
    std::optional<Simulator> simulator_;
};

}  // namespace stagesim
