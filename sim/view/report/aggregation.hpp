#pragma once

#include <vector>

#include "view/run/driver_history.hpp"
#include "view/run/timeline.hpp"

// What a report shows of a run too large to show task by task.
namespace stagesim::view {

/// The run is cut into this many slices of time.
inline constexpr std::int32_t time_slices = 1000;

/// How busy a band of executors is for one or more slices.
struct Load {
    std::int32_t band = 0;
    Instant from;
    Instant to;
    NodeId stage = NodeId::none;  ///< That of the task that ran longest there.
    std::int32_t busy_percent = 0;
    std::int32_t wasted_percent = 0;
};

std::int32_t executors_per_band(const Timeline& timeline);

/// By band, then by time.
std::vector<Load> aggregate_load(const Timeline& timeline);

struct CountedFact : Fact {
    std::int32_t count = 1;
};

/// Facts about a shuffle that begin in one slice and end in one slice become a count, which begins
/// and ends with the last of them. In order of beginning.
std::vector<CountedFact> aggregate_facts(const std::vector<Fact>& facts, Instant end);

}  // namespace stagesim::view
