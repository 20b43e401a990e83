#include "cluster/executor/migration.hpp"

#include <algorithm>
#include <utility>

#include "kernel/arithmetic.hpp"

namespace stagesim {

void Migration::scan(ExecutorId executor) {
    if (!executors_[executor].alive) return;
    run_.clock.after<&Migration::scan>(settings_.migration_interval, this, executor,
                                       AlarmKind::background);
    Departure& departure = departure_of(executor);
    if (departure.has_nowhere_to_go || executors_[executor].is_frozen()) return;

    const std::int32_t queued = queue_new_outputs(executor);
    const auto is_busy = [](const Departure::Uploader& uploader) { return !!uploader.uploading; };
    if (departure.queue.empty() && std::ranges::none_of(departure.uploaders, is_busy)) {
        departure.clean_scan = run_.now();
        return;
    }
    departure.clean_scan.reset();
    refresh_peers(executor);
    if (departure.has_nowhere_to_go) return;
    if (queued > 0)
        run_.events.emit_cause(MigrationStarted{.executor = executor, .outputs = queued});
    employ_idle_uploaders(executor);
}

Departure& Migration::departure_of(ExecutorId executor) {
    STAGESIM_ASSERT(executors_[executor].departure);
    return *executors_[executor].departure;
}

std::int32_t Migration::queue_new_outputs(ExecutorId executor) {
    std::vector<MapOutput> outputs = std::exchange(executors_[executor].unqueued_outputs, {});
    std::erase_if(outputs, [&](const MapOutput& output) {
        return files_.is_lost(output.node, output.partition, executor);
    });
    std::ranges::sort(outputs, {}, [](const MapOutput& output) {
        return std::pair{output.node, output.writer};
    });
    for (const MapOutput& output : outputs) departure_of(executor).queue.push_back({output});
    return static_cast<std::int32_t>(outputs.size());
}

void Migration::refresh_peers(ExecutorId executor) {
    Departure& departure = departure_of(executor);
    std::vector<Departure::Uploader>& uploaders = departure.uploaders;
    std::vector<ExecutorId>& spare = departure.spare_peers;
    Random random = run_.random(Purpose::migration_peers, executor, departure.uploads);
    spare.clear();
    for (const ExecutorId peer : executors_.live()) {
        if (peer == executor || !driver_.is_peer(peer) ||
            std::ranges::count(uploaders, peer, &Departure::Uploader::peer) > 0) {
            continue;
        }
        spare.push_back(peer);
        std::swap(spare.back(), spare[random.below(spare.size())]);
    }
    uploaders.resize(
        std::min(index_of(settings_.migration_threads), uploaders.size() + spare.size()));
    const auto has_peer = [](const Departure::Uploader& uploader) {
        return uploader.peer != ExecutorId::none;
    };
    departure.has_nowhere_to_go = spare.empty() && std::ranges::none_of(uploaders, has_peer);
}

void Migration::employ_idle_uploaders(ExecutorId executor) {
    const std::vector<Departure::Uploader>& uploaders = departure_of(executor).uploaders;
    for (std::int32_t uploader = 0; uploader < std::ssize(uploaders); ++uploader) {
        if (!uploaders[uploader].uploading) upload_next({executor, uploader});
    }
}

void Migration::upload_next(UploaderRef ref) {
    Departure& departure = departure_of(ref.executor);
    Departure::Uploader& uploader = departure.uploaders[ref.uploader];
    STAGESIM_ASSERT(!uploader.uploading);
    if (departure.queue.empty()) return;
    if (uploader.peer == ExecutorId::none) {
        if (departure.spare_peers.empty()) return;
        uploader.peer = departure.spare_peers.back();
        departure.spare_peers.pop_back();
    }
    uploader.uploading = departure.queue.front();
    departure.queue.pop_front();

    const NetworkSpec& network = run_.model.scenario.network;
    const MapOutput& output = uploader.uploading->output;
    const std::int64_t bytes = run_.model.graph[output.node].block_bytes(output.partition, 1);
    departure.link_free = std::min(
        std::max(departure.link_free, run_.now()) + transfer_time(bytes, network.bandwidth),
        Clock::beyond_the_end);
    // The data file and then the index file: two round trips.
    const Duration latency =
        run_.random(Purpose::migration_peers, ref.executor, departure.uploads++, 0)
            .draw(network.latency);
    run_.clock.at<&Migration::finish_upload>(departure.link_free + 4 * latency, this, ref);
}

void Migration::finish_upload(UploaderRef ref) {
    const Executor& sender = executors_[ref.executor];
    if (!sender.alive) return;
    Departure& departure = departure_of(ref.executor);
    Departure::Uploader& uploader = departure.uploaders[ref.uploader];
    Departure::Pending pending = std::exchange(uploader.uploading, std::nullopt).value();
    if (sender.is_frozen()) return departure.queue.push_front(pending);  // A later scan goes on.

    if (can_reach(ref.executor, uploader.peer) && !executors_[uploader.peer].departure) {
        const MapOutput& output = pending.output;
        files_.write(uploader.peer, output);
        bus_.send({.message = MessageKind::update_block_info,
                   .from = uploader.peer,
                   .to = ExecutorId::driver,
                   .task = output.writer,
                   .stage = output.node,
                   .partition = output.partition,
                   .shuffle = run_.model.graph[output.node].shuffle});
        return upload_next(ref);
    }
    uploader.peer = ExecutorId::none;
    if (++pending.failures < settings_.migration_attempts) departure.queue.push_back(pending);
    employ_idle_uploaders(ref.executor);
}

bool Migration::can_reach(ExecutorId sender, ExecutorId peer) const {
    return executors_[peer].is_responsive() &&
           network_.cut_between(executors_.address(sender), executors_.address(peer)) == nullptr;
}

}  // namespace stagesim
