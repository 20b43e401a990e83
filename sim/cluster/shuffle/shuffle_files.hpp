#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "cluster/per_id.hpp"
#include "cluster/rpc/network.hpp"
#include "cluster/shuffle/map_statuses.hpp"

namespace stagesim {

struct Cluster;

/// The files that one map task wrote.
struct MapOutput {
    NodeId node = NodeId::none;
    std::int32_t partition = 0;
    TaskId writer = TaskId::none;
};

/// Where shuffle files really are and who serves them, whatever the tracker believes.
class ShuffleFiles {
public:
    explicit ShuffleFiles(Cluster& cluster);

    void write(ExecutorId executor, const MapOutput& output) {
        if (listing_ || !lost_.empty()) [[unlikely]]
            note_written(executor, output);
    }
    /// Deletes a file, because of the stream's current cause.
    void lose(NodeId node, std::int32_t partition, ExecutorId executor);
    [[nodiscard]] bool is_lost(NodeId node, std::int32_t partition, ExecutorId executor) const {
        return lost_.contains({node, partition, executor});
    }
    /// Hands over what the executor has written since the last call. Kept only for migration.
    std::vector<MapOutput> take_new_outputs(ExecutorId executor);

    /// That process or host, or its links, are better or worse than they were.
    void health_changed(const Party& party);
    [[nodiscard]] bool ever_unhealthy() const { return health_version_ > 0; }

    /// The executor itself, or its host's shuffle service.
    [[nodiscard]] Address server_of(const Source& source) const;

    Sources& sources(MapStatuses& statuses, std::int32_t reducers);
    const std::vector<Source>& suspects(const MapStatuses& statuses, Sources& sources);

private:
    void note_written(ExecutorId executor, const MapOutput& output);
    [[nodiscard]] bool is_suspect(const Source& source) const;

    Cluster& cluster_;
    bool listing_;
    std::int64_t health_version_ = 0;
    std::map<std::tuple<NodeId, std::int32_t, ExecutorId>, EventId> lost_;
    PerExecutor<std::vector<MapOutput>> new_outputs_;
    PerExecutor<std::int32_t> source_numbers_;  ///< Scratch: 1 + position in the list being made.
};

}  // namespace stagesim
