#include "cluster/shuffle/tracker_endpoint.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {

TrackerEndpoint::TrackerEndpoint(Cluster& cluster)
    : cluster_(cluster), shuffles_(cluster.model.graph.shuffle_count()) {
    cluster.events.subscribe(*this);
}

void TrackerEndpoint::on_request(const Envelope& request) {
    const Message& message = request.message;
    const EventId queued = cluster_.events.emit(TrackerRequestQueued{
        .shuffle = message.shuffle,
        .executor = message.from,
        .queue_length = static_cast<std::int32_t>(map_output_requests_.size() + 1)});
    map_output_requests_.push_back({message.shuffle, message.from, request.ask, queued});
    dispatch_waiting();
}

bool TrackerEndpoint::is_destroyed_broadcast(const MapStatuses& statuses) const {
    return cluster_.model.statuses_bytes[index_of(statuses.shuffle)] >=
               cluster_.settings.shuffle.min_size_for_broadcast &&
           statuses.version != cluster_.driver.map_statuses_version(statuses.shuffle);
}

void TrackerEndpoint::dispatch_waiting() {
    if (map_output_requests_.empty()) return;
    if (idle_threads_.empty()) {
        if (std::ssize(dispatchers_) >= cluster_.settings.shuffle.dispatcher_threads) return;
        idle_threads_.push_back(static_cast<std::int32_t>(dispatchers_.size()));
        dispatchers_.emplace_back();
    }
    const std::int32_t thread = idle_threads_.back();
    idle_threads_.pop_back();
    const Request request = map_output_requests_.front();
    map_output_requests_.pop_front();

    cluster_.events.set_cause(request.queued);
    cluster_.events.emit_cause(TrackerRequestTaken{
        .shuffle = request.shuffle,
        .executor = request.executor,
        .thread = thread,
        .queue_length = static_cast<std::int32_t>(map_output_requests_.size())});
    const Serialized& serialized = serialize(request.shuffle);
    dispatchers_[thread] = {request, serialized.statuses};
    const Instant done =
        std::max(cluster_.now(), serialized.ready) + cluster_.model.scenario.tracker.service_time;
    cluster_.clock.at<&TrackerEndpoint::answer>(done, this, thread);
}

const TrackerEndpoint::Serialized& TrackerEndpoint::serialize(ShuffleId shuffle) {
    Serialized& cached = shuffles_[shuffle];
    const std::int64_t version = cluster_.driver.map_statuses_version(shuffle);
    if (cached.statuses && cached.statuses->version == version) return cached;

    const std::span<const ExecutorId> locations = cluster_.driver.map_statuses(shuffle);
    cached.statuses = new MapStatuses;
    cached.statuses->shuffle = shuffle;
    cached.statuses->version = version;
    cached.statuses->locations.assign(locations.begin(), locations.end());
    cached.statuses->available = static_cast<std::int32_t>(
        std::ssize(locations) - std::ranges::count(locations, ExecutorId::none));
    const Duration work = scaled(cluster_.model.scenario.tracker.serialize_time,
                                 static_cast<double>(locations.size()));
    cached.ready = std::min(std::max(cached.ready, cluster_.now()) + work, Clock::beyond_the_end);
    return cached;
}

void TrackerEndpoint::answer(std::int32_t thread) {
    Dispatcher& dispatcher = dispatchers_[thread];
    const Request& request = dispatcher.request;
    cluster_.events.emit_cause(TrackerRequestServed{.shuffle = request.shuffle,
                                                    .executor = request.executor,
                                                    .thread = thread,
                                                    .available = dispatcher.answer->available});
    Message reply = to_executor(MessageKind::map_output_statuses, request.executor);
    reply.shuffle = request.shuffle;
    cluster_.bus.reply(request.ask, reply, std::move(dispatcher.answer),
                       cluster_.model.statuses_bytes[index_of(request.shuffle)]);
    idle_threads_.push_back(thread);
    dispatch_waiting();
}

}  // namespace stagesim
