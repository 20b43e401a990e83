#include "view/explain/joined_steps.hpp"

#include <fmt/format.h>

#include "stagesim/narration.hpp"

namespace stagesim::view {
namespace {

constexpr std::size_t max_joined = 8;

template <class Type>
std::string executors_of(const std::vector<Record>& joined) {
    std::string text = "executors";
    for (const Record& record : joined) {
        text += (&record == joined.data() ? " " : ", ") +
                name_of(std::get<Type>(record.event).executor);
    }
    return text;
}

std::string describe_launches(const std::vector<Record>& joined, const StageNames& stages) {
    std::vector<std::int32_t> partitions;
    partitions.reserve(joined.size());
    for (const Record& record : joined)
        partitions.push_back(std::get<TaskLaunched>(record.event).partition);
    const auto& first = std::get<TaskLaunched>(joined.front().event);
    const bool local = first.locality == Locality::process_local;
    return fmt::format("tasks {}-{} ({}, partitions {}) are launched on {}{}{}", number(first.task),
                       number(std::get<TaskLaunched>(joined.back().event).task),
                       stages.at(index_of(first.stage)), describe_partitions(partitions),
                       executors_of<TaskLaunched>(joined), local ? "" : ", ",
                       local ? "" : name_of(first.locality));
}

}  // namespace

bool can_join(const std::vector<Record>& joined, const Record& next) {
    if (joined.empty() || joined.size() == max_joined) return false;
    const Event& first = joined.front().event;
    if (joined.front().t != next.t || first.index() != next.event.index()) return false;
    if (const auto* launch = std::get_if<TaskLaunched>(&first)) {
        const auto& other = std::get<TaskLaunched>(next.event);
        return launch->stage == other.stage && launch->locality == other.locality;
    }
    if (const auto* fill = std::get_if<TrackerCacheFilled>(&first)) {
        return fill->shuffle == std::get<TrackerCacheFilled>(next.event).shuffle;
    }
    const auto* clear = std::get_if<TrackerCacheCleared>(&first);
    const auto* other = std::get_if<TrackerCacheCleared>(&next.event);
    return clear != nullptr && clear->shuffle == ShuffleId::none &&
           other->shuffle == ShuffleId::none && clear->epoch == other->epoch;
}

std::string describe_joined(const std::vector<Record>& joined, const StageNames& stages) {
    const Event& first = joined.front().event;
    if (const auto* fill = std::get_if<TrackerCacheFilled>(&first)) {
        return fmt::format("{} cache the map statuses of shuffle {}",
                           executors_of<TrackerCacheFilled>(joined), number(fill->shuffle));
    }
    if (const auto* clear = std::get_if<TrackerCacheCleared>(&first)) {
        return fmt::format("{} clear their map statuses, as the epoch is now {}",
                           executors_of<TrackerCacheCleared>(joined), clear->epoch);
    }
    return describe_launches(joined, stages);
}

}  // namespace stagesim::view
