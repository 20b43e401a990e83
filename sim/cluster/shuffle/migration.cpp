#include "cluster/shuffle/migration.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {

void Migration::start(ExecutorId executor) {
    leavers_[executor];
    scan(executor);
}

bool Migration::is_done(ExecutorId executor, Instant since) const {
    const Leaver& leaver = leavers_.at(executor);
    return leaver.gave_up || (leaver.clean_scan && *leaver.clean_scan >= since);
}

void Migration::scan(ExecutorId executor) {
    if (!cluster_.executors[executor].alive) {
        leavers_.erase(executor);
        return;
    }
    cluster_.clock.after<&Migration::scan>(cluster_.settings.decommission.migration_interval, this,
                                           executor, AlarmKind::background);
    Leaver& leaver = leavers_.at(executor);
    if (leaver.gave_up || cluster_.executors[executor].is_frozen()) return;

    std::vector<MapOutput> outputs = cluster_.files.take_new_outputs(executor);
    std::erase_if(outputs, [&](const MapOutput& output) {
        return cluster_.files.is_lost(output.node, output.partition, executor);
    });
    std::ranges::sort(outputs, {}, [](const MapOutput& output) {
        return std::pair{output.node, output.writer};
    });
    for (const MapOutput& output : outputs) leaver.queue.push_back({output});
    const auto is_busy = [](const Worker& worker) { return worker.uploading.has_value(); };
    if (leaver.queue.empty() && std::ranges::none_of(leaver.workers, is_busy)) {
        leaver.clean_scan = cluster_.now();
        return;
    }
    leaver.clean_scan.reset();
    refresh_peers(executor, leaver);
    if (leaver.gave_up) return;
    if (!outputs.empty()) {
        cluster_.events.emit_cause(MigrationStarted{
            .executor = executor, .outputs = static_cast<std::int32_t>(outputs.size())});
    }
    for (std::int32_t worker = 0; worker < std::ssize(leaver.workers); ++worker) {
        if (!is_busy(leaver.workers[worker])) upload_next({executor, worker});
    }
}

void Migration::refresh_peers(ExecutorId executor, Leaver& leaver) {
    Random random(cluster_.seed, Purpose::migration_peers, executor, leaver.uploads);
    std::vector<ExecutorId>& spare = leaver.spare_peers;
    spare.clear();
    for (const ExecutorId peer : cluster_.executors.live()) {
        // The driver's list holds neither those it knows to be leaving nor those it never met.
        if (peer == executor || !cluster_.backend.is_active(peer) ||
            std::ranges::find(leaver.workers, peer, &Worker::peer) != leaver.workers.end()) {
            continue;
        }
        spare.push_back(peer);
        std::swap(spare.back(), spare[random.below(spare.size())]);
    }
    const auto threads = static_cast<std::size_t>(cluster_.settings.decommission.migration_threads);
    leaver.workers.resize(std::min(threads, leaver.workers.size() + spare.size()));
    const auto has_peer = [](const Worker& worker) { return worker.peer != ExecutorId::none; };
    leaver.gave_up = spare.empty() && std::ranges::none_of(leaver.workers, has_peer);
}

void Migration::upload_next(WorkerRef ref) {
    Leaver& leaver = leavers_.at(ref.executor);
    Worker& worker = leaver.workers[ref.worker];
    if (leaver.queue.empty()) return;
    if (worker.peer == ExecutorId::none) {
        if (leaver.spare_peers.empty()) return;
        worker.peer = leaver.spare_peers.back();
        leaver.spare_peers.pop_back();
    }
    worker.uploading = leaver.queue.front();
    leaver.queue.pop_front();

    const NetworkSpec& network = cluster_.model.scenario.network;
    const MapOutput& output = worker.uploading->output;
    const std::int64_t bytes = cluster_.model.graph[output.node].block_bytes(output.partition, 1);
    leaver.link_free = std::min(
        std::max(leaver.link_free, cluster_.now()) + transfer_time(bytes, network.bandwidth),
        Clock::beyond_the_end);
    // The data file and then the index file: two round trips.
    const Duration latency =
        Random(cluster_.seed, Purpose::migration_peers, ref.executor, leaver.uploads++, 0)
            .draw(network.latency);
    cluster_.clock.at<&Migration::finish_upload>(leaver.link_free + 4 * latency, this, ref);
}

void Migration::finish_upload(WorkerRef ref) {
    const Executor& sender = cluster_.executors[ref.executor];
    if (!sender.alive) return;
    Leaver& leaver = leavers_.at(ref.executor);
    Worker& worker = leaver.workers[ref.worker];
    Pending pending = *std::exchange(worker.uploading, std::nullopt);
    if (sender.is_frozen()) return leaver.queue.push_front(pending);  // A later scan goes on.

    if (can_receive(ref.executor, worker.peer)) {
        const MapOutput& output = pending.output;
        cluster_.files.write(worker.peer, output);
        cluster_.bus.send({.message = MessageKind::update_block_info,
                           .from = worker.peer,
                           .to = ExecutorId::driver,
                           .task = output.writer,
                           .stage = output.node,
                           .partition = output.partition,
                           .shuffle = cluster_.model.graph[output.node].shuffle});
        return upload_next(ref);
    }
    worker.peer = ExecutorId::none;
    if (++pending.failures < cluster_.settings.decommission.migration_attempts) {
        leaver.queue.push_back(pending);
    }
    for (std::int32_t other = 0; other < std::ssize(leaver.workers); ++other) {
        if (!leaver.workers[other].uploading) upload_next({ref.executor, other});
    }
}

bool Migration::can_receive(ExecutorId sender, ExecutorId peer) const {
    const Executor& process = cluster_.executors[peer];
    return process.alive && !process.is_frozen() && !cluster_.decommissioning.has_begun(peer) &&
           cluster_.network.cut_between(cluster_.executors.address(sender),
                                        cluster_.executors.address(peer)) == nullptr;
}

}  // namespace stagesim
