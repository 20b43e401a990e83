#include "cluster/shuffle/shuffle_files.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"

namespace stagesim {

ShuffleFiles::ShuffleFiles(Cluster& cluster)
    : cluster_(cluster),
      listing_(cluster.settings.decommission.enabled &&
               cluster.settings.decommission.migrate_shuffle_blocks) {}

void ShuffleFiles::lose(NodeId node, std::int32_t partition, ExecutorId executor) {
    lost_.try_emplace({node, partition, executor}, cluster_.events.cause());
    ++health_version_;  // A transfer under way has the file open, and goes on.
}

std::vector<MapOutput> ShuffleFiles::take_new_outputs(ExecutorId executor) {
    return std::exchange(new_outputs_.make(executor), {});
}

void ShuffleFiles::health_changed(const Party& party) {
    ++health_version_;
    cluster_.fetcher.review_soon(party);
}

Address ShuffleFiles::server_of(const Source& source) const {
    return {cluster_.settings.shuffle.service ? ExecutorId::none : source.executor, source.host};
}

Sources& ShuffleFiles::sources(MapStatuses& statuses, std::int32_t reducers) {
    for (Sources& known : statuses.by_width) {
        if (known.reducers == reducers) return known;
    }
    const Node& writer = cluster_.model.graph[cluster_.model.graph.writer(statuses.shuffle)];
    Sources& sources = statuses.by_width.emplace_front();
    sources.reducers = reducers;
    sources.all.reserve(
        std::min<std::size_t>(statuses.locations.size(), cluster_.executors.started()));
    source_numbers_.make(ExecutorId{cluster_.executors.started()});
    for (std::int32_t partition = 0; partition < writer.partitions; ++partition) {
        const std::int64_t bytes = writer.block_bytes(partition, reducers);
        if (bytes == 0) continue;
        const ExecutorId executor = statuses.locations[partition];
        std::int32_t& source_number = source_numbers_[executor];
        if (source_number == 0) {
            sources.all.push_back({cluster_.executors[executor].host, executor, partition});
            source_number = static_cast<std::int32_t>(sources.all.size());
        }
        // Without stated sizes every block exists but takes no time.
        if (!writer.output_bytes.empty()) sources.all[source_number - 1].bytes += bytes;
    }
    for (const Source& source : sources.all) {
        source_numbers_[source.executor] = 0;
        sources.total_bytes += source.bytes;
    }
    std::ranges::sort(sources.all, {}, [](const Source& source) {
        return std::pair{source.host, source.executor};
    });
    return sources;
}

const std::vector<Source>& ShuffleFiles::suspects(const MapStatuses& statuses, Sources& sources) {
    if (std::exchange(sources.health_version, health_version_) == health_version_) {
        return sources.suspects;
    }
    sources.suspects.clear();
    for (const Source& source : sources.all) {
        if (is_suspect(source)) sources.suspects.push_back(source);
    }
    const NodeId node = cluster_.model.graph.writer(statuses.shuffle);
    for (auto lost = lost_.lower_bound({node, 0, ExecutorId::none});
         lost != lost_.end() && std::get<NodeId>(lost->first) == node; ++lost) {
        const auto [ignored, partition, executor] = lost->first;
        if (statuses.locations[partition] != executor ||
            cluster_.model.graph[node].block_bytes(partition, sources.reducers) == 0) {
            continue;
        }
        sources.suspects.push_back({.host = cluster_.executors[executor].host,
                                    .executor = executor,
                                    .partition = partition,
                                    .file_lost = lost->second});
    }
    return sources.suspects;
}

void ShuffleFiles::note_written(ExecutorId executor, const MapOutput& output) {
    if (listing_) new_outputs_.make(executor).push_back(output);
    health_version_ +=
        static_cast<std::int64_t>(lost_.erase({output.node, output.partition, executor}));
}

bool ShuffleFiles::is_suspect(const Source& source) const {
    const Executor& owner = cluster_.executors[source.executor];
    const bool serves = cluster_.settings.shuffle.service ? cluster_.manager.is_up(source.host)
                                                          : owner.alive && !owner.is_frozen();
    return !serves || cluster_.network.is_side_of_a_cut(server_of(source));
}

}  // namespace stagesim
