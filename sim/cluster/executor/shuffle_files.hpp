#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "cluster/context.hpp"
#include "cluster/executor/executors.hpp"
#include "events/by_id.hpp"

namespace stagesim {

/// Where shuffle files really are, whatever the tracker believes.
class ShuffleFiles {
public:
    ShuffleFiles(RunContext& run, Executors& executors);

    void write(ExecutorId executor, const MapOutput& output) {
        if (can_migrate_ || !lost_.empty()) [[unlikely]]
            note_written(executor, output);
    }
    /// Deletes a file, because of the stream's current cause.
    void lose(NodeId node, std::int32_t partition, ExecutorId executor);
    [[nodiscard]] bool is_lost(NodeId node, std::int32_t partition, ExecutorId executor) const {
        return lost_.contains({node, partition, executor});
    }
    /// Rises whenever a file is lost, or a lost one is written again.
    [[nodiscard]] std::int64_t version() const { return version_; }

    /// Who holds blocks for a reader of that width, if the statuses are right.
    Sources& sources(MapStatuses& statuses, std::int32_t reducers);
    /// Adds a source for each file that such a reader would find missing.
    void list_missing(const MapStatuses& statuses, std::int32_t reducers,
                      std::vector<Source>& out) const;

private:
    [[gnu::noinline]] void note_written(ExecutorId executor, const MapOutput& output);

    RunContext& run_;
    Executors& executors_;
    bool can_migrate_;
    std::int64_t version_ = 0;
    std::map<std::tuple<NodeId, std::int32_t, ExecutorId>, EventId> lost_;
    ById<ExecutorId, std::int32_t>
        source_numbers_;  // Scratch: 1 + position in the list being made.
};

}  // namespace stagesim
