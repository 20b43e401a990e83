#include "cluster/shuffle/shuffle_fetcher.hpp"

#include <algorithm>

#include "cluster/cluster.hpp"
#include "kernel/arithmetic.hpp"

namespace stagesim {
namespace {

/// Spark sizes its requests so that five are in flight; more would all fare alike.
constexpr std::size_t max_followed_requests = 5;

std::span<const Source> on_host(const Sources& sources, HostId host) {
    return {std::ranges::lower_bound(sources.all, host, {}, &Source::host),
            std::ranges::upper_bound(sources.all, host, {}, &Source::host)};
}

}  // namespace

void ShuffleFetcher::start(RunningTask& task) {
    std::int64_t bytes = 0;
    for (const CachedStatuses::Shared& input : task.fetch.inputs) {
        sources_of(task, *input);
        bytes += std::min(input->remote_bytes, INT64_MAX - bytes);
    }
    cluster_.events.emit_cause(
        FetchStarted{.task = task.id, .executor = task.executor, .bytes = bytes});
    Reader& reader = readers_[task.executor];
    ++reader.fetching;
    ++fetching_;
    task.fetch.transfer_end = cluster_.now();
    task.fetch.retries_end = cluster_.now();
    task.fetch.more_troubles = false;
    if (bytes > 0) {
        const Duration transfer = transfer_time(bytes, cluster_.model.scenario.network.bandwidth);
        task.fetch.transfer_end =
            std::min(std::max(reader.link_free, cluster_.now()) + transfer, Clock::beyond_the_end);
    }
    const Instant link_free = task.fetch.transfer_end;
    if (cluster_.files.ever_unhealthy() && !find_troubles(task, true)) return;
    reader.link_free = std::max(reader.link_free, link_free);
    wait_or_finish(task);
}

void ShuffleFetcher::advance(RunningTask& task) {
    if (!task.fetch.troubles.empty() && !follow_troubles(task)) return;
    const bool exposed = cluster_.now() < task.fetch.transfer_end || task.fetch.more_troubles;
    if (exposed && !find_troubles(task, false)) return;
    wait_or_finish(task);
}

void ShuffleFetcher::stop(RunningTask& task) {
    --readers_[task.executor].fetching;
    --fetching_;
    task.fetch.troubles.clear();
}

void ShuffleFetcher::fail_as_planned(RunningTask& task) {
    const MapStatuses& statuses = *task.fetch.inputs.front()->statuses;
    const auto remote = std::ranges::find_if(
        statuses.locations, [&](ExecutorId holder) { return holder != task.executor; });
    const auto blamed = remote != statuses.locations.end() ? remote : statuses.locations.begin();
    fail(task, statuses.shuffle,
         {.executor = *blamed,
          .partition = static_cast<std::int32_t>(blamed - statuses.locations.begin())},
         FetchError::missing_file, task.fate_cause);
}

void ShuffleFetcher::review_soon(const Party& changed) {
    if (fetching_ == 0) return;
    changed_.push_back(changed);
    if (!cluster_.clock.is_set(review_))
        review_ = cluster_.clock.soon<&ShuffleFetcher::review>(this);
}

Sources& ShuffleFetcher::sources_of(const RunningTask& task, CachedStatuses& input) {
    const std::int32_t reducers = cluster_.model.graph[task.node].partitions;
    if (input.sources != nullptr && input.sources->reducers == reducers) return *input.sources;
    Sources& sources = cluster_.files.sources(*input.statuses, reducers);
    input.sources = &sources;
    input.remote_bytes = sources.total_bytes;
    for (const Source& source : on_host(sources, cluster_.executors[task.executor].host)) {
        if (reads_from_disk(task.executor, source)) input.remote_bytes -= source.bytes;
    }
    return sources;
}

bool ShuffleFetcher::reads_from_disk(ExecutorId reader, const Source& source) const {
    return source.executor == reader || (cluster_.settings.shuffle.read_host_local_disk &&
                                         source.host == cluster_.executors[reader].host);
}

ShuffleFetcher::Condition ShuffleFetcher::condition(ExecutorId reader, const Source& source) const {
    using Kind = Condition::Kind;
    const Condition served = source.file_lost != EventId::none
                                 ? Condition{Kind::missing_file, source.file_lost}
                                 : Condition{};
    const std::vector<ExecutorId>& known = readers_[reader].known_neighbours;
    if (source.executor == reader || std::ranges::find(known, source.executor) != known.end()) {
        return served;
    }
    if (const Network::Cut* cut = cluster_.network.cut_between(cluster_.executors.address(reader),
                                                               cluster_.files.server_of(source))) {
        return {cut->resets ? Kind::refusing : Kind::unreachable, cut->cause};
    }
    if (!cluster_.manager.is_up(source.host)) {
        return {cluster_.manager.is_silent(source.host) ? Kind::unreachable : Kind::refusing,
                cluster_.manager.death(source.host)};
    }
    if (cluster_.settings.shuffle.service) return served;
    const Executor& owner = cluster_.executors[source.executor];
    if (!owner.alive) return {Kind::refusing, owner.trouble, owner.out_since};
    return owner.is_frozen() ? Condition{Kind::stalled, owner.trouble} : served;
}

/// Like the next two, it returns false if the task has failed.
bool ShuffleFetcher::follow_troubles(RunningTask& task) {
    std::vector<TroubledRequest>& troubles = task.fetch.troubles;
    for (auto request = troubles.begin(); request != troubles.end();) {
        const Progress progress = follow(task, *request);
        if (progress == Progress::task_failed) return false;
        if (progress == Progress::pending) {
            ++request;
            continue;
        }
        const Duration transfer =
            transfer_time(request->source.bytes, cluster_.model.scenario.network.bandwidth);
        task.fetch.retries_end = std::max(task.fetch.retries_end, cluster_.now() + transfer);
        request = troubles.erase(request);
    }
    return true;
}

bool ShuffleFetcher::find_troubles(RunningTask& task, bool starting) {
    FetchState& fetch = task.fetch;
    if (starting || cluster_.now() < fetch.transfer_end)
        fetch.exposed_until = EventId{cluster_.events.count()};
    fetch.more_troubles = !starting && fetch.troubles.size() >= max_followed_requests;
    if (fetch.more_troubles) return true;
    const bool cut_off =
        cluster_.network.is_side_of_a_cut(cluster_.executors.address(task.executor));
    for (const CachedStatuses::Shared& input : task.fetch.inputs) {
        Sources& sources = sources_of(task, *input);
        const std::vector<Source>& suspects = cluster_.files.suspects(*input->statuses, sources);
        for (const std::span<const Source> list :
             {std::span(suspects),
              cut_off ? std::span<const Source>(sources.all) : std::span<const Source>()}) {
            if (list.empty()) continue;
            // Spark shuffles its requests, so different tasks blame different sources.
            const std::size_t first =
                Random(cluster_.seed, Purpose::fetch_order, task.id).below(list.size());
            for (std::size_t i = 0; i < list.size(); ++i) {
                if (!examine(task, *input, list[(first + i) % list.size()], starting)) return false;
                if (fetch.more_troubles && !starting) return true;
            }
        }
    }
    return true;
}

bool ShuffleFetcher::examine(RunningTask& task, const CachedStatuses& input, const Source& source,
                             bool starting) {
    using Kind = Condition::Kind;
    const Condition met = condition(task.executor, source);
    // A transfer under way has its files open.
    if (met.kind == Kind::fine || (met.kind == Kind::missing_file && !starting)) return true;
    if (met.since > task.fetch.exposed_until) return true;
    std::vector<TroubledRequest>& troubles = task.fetch.troubles;
    const auto is_same = [&](const TroubledRequest& request) {
        return request.source.executor == source.executor &&
               request.source.file_lost == source.file_lost;
    };
    if (std::ranges::any_of(troubles, is_same)) return true;
    const bool fails_at_once =
        met.kind == Kind::missing_file ||
        (starting && met.kind == Kind::refusing && is_known_dead(task.executor, source));
    if (troubles.size() >= max_followed_requests && !fails_at_once) {
        task.fetch.more_troubles = true;
        return true;
    }
    TroubledRequest request{.shuffle = input.statuses->shuffle, .source = source};
    const bool connected = starting ? met.kind == Kind::unreachable && input.has_fetched
                                    : cluster_.now() < task.fetch.transfer_end;
    if (connected) {
        request.phase = TroubledRequest::Phase::receiving;
        request.deadline = cluster_.now() + cluster_.settings.shuffle.connection_timeout;
    }
    troubles.push_back(request);
    return follow(task, troubles.back()) != Progress::task_failed;
}

ShuffleFetcher::Progress ShuffleFetcher::follow(RunningTask& task, TroubledRequest& request) {
    using Kind = Condition::Kind;
    using Phase = TroubledRequest::Phase;
    const ShuffleSettings& settings = cluster_.settings.shuffle;
    const Instant now = cluster_.now();
    if (request.phase == Phase::waiting_to_connect && now < request.deadline) {
        return Progress::pending;
    }
    const Condition met = condition(task.executor, request.source);
    if (met.kind == Kind::fine) return Progress::solved;
    if (met.kind == Kind::missing_file) {
        fail(task, request.shuffle, request.source, FetchError::missing_file, met.cause);
        return Progress::task_failed;
    }
    if (met.kind == Kind::refusing) {
        const bool open = request.phase == Phase::receiving;
        return fail_attempt(task, request, open ? FetchError::reset : FetchError::refused,
                            met.cause);
    }
    if (request.phase == Phase::waiting_to_connect) {
        // A frozen process's kernel still accepts connections.
        const bool accepted = met.kind == Kind::stalled;
        request.phase = accepted ? Phase::receiving : Phase::connecting;
        request.deadline =
            now + (accepted ? settings.connection_timeout : settings.connection_creation_timeout);
        return Progress::pending;
    }
    if (now < request.deadline) return Progress::pending;
    return fail_attempt(task, request, FetchError::timed_out, met.cause);
}

ShuffleFetcher::Progress ShuffleFetcher::fail_attempt(RunningTask& task, TroubledRequest& request,
                                                      FetchError error, EventId cause) {
    const ShuffleSettings& settings = cluster_.settings.shuffle;
    const bool could_not_connect = request.phase != TroubledRequest::Phase::receiving;
    if (request.attempt >= settings.max_retries || reads_from_disk(task.executor, request.source) ||
        (could_not_connect && is_known_dead(task.executor, request.source))) {
        fail(task, request.shuffle, request.source, error, cause);
        return Progress::task_failed;
    }
    const CauseScope scope(cluster_.events, cause);
    cluster_.events.emit(FetchRetried{.task = task.id,
                                      .executor = task.executor,
                                      .source = request.source.executor,
                                      .attempt = request.attempt++,
                                      .error = error});
    request.phase = TroubledRequest::Phase::waiting_to_connect;
    request.deadline = cluster_.now() + settings.retry_wait;
    return Progress::pending;
}

/// When connecting fails, a fetcher asks the driver whether the source is still alive.
bool ShuffleFetcher::is_known_dead(ExecutorId reader, const Source& source) const {
    return !cluster_.settings.shuffle.service && !cluster_.bus.is_stalled(reader) &&
           cluster_.backend.has_written_off(source.executor);
}

void ShuffleFetcher::fail(RunningTask& task, ShuffleId shuffle, const Source& source,
                          FetchError error, EventId cause) {
    const TaskResult result{.outcome = TaskOutcome::fetch_failed,
                            .shuffle = shuffle,
                            .map_index = source.partition,
                            .map_executor = source.executor};
    const CauseScope scope(cluster_.events, cause);
    cluster_.events.emit_cause(FetchFailed{.task = task.id,
                                           .executor = task.executor,
                                           .shuffle = shuffle,
                                           .partition = source.partition,
                                           .source = source.executor,
                                           .error = error});
    cluster_.tasks.fail(task, result);
}

void ShuffleFetcher::wait_or_finish(RunningTask& task) {
    const FetchState& fetch = task.fetch;
    if (!fetch.troubles.empty()) {
        const auto next = std::ranges::min_element(fetch.troubles, {}, &TroubledRequest::deadline);
        return cluster_.tasks.wake_at(task, next->deadline);
    }
    const Instant end = std::max(fetch.transfer_end, fetch.retries_end);
    if (cluster_.now() < end) return cluster_.tasks.wake_at(task, end);

    for (const CachedStatuses::Shared& input : fetch.inputs) {
        if (!std::exchange(input->has_fetched, true)) learn_neighbours(task, *input);
    }
    stop(task);
    task.fetch.inputs.clear();
    cluster_.events.emit_cause(FetchFinished{.task = task.id, .executor = task.executor});
    cluster_.tasks.compute(task);
}

void ShuffleFetcher::learn_neighbours(const RunningTask& task, CachedStatuses& input) {
    std::vector<ExecutorId>& known = readers_[task.executor].known_neighbours;
    for (const Source& source :
         on_host(sources_of(task, input), cluster_.executors[task.executor].host)) {
        if (source.executor != task.executor && reads_from_disk(task.executor, source) &&
            std::ranges::find(known, source.executor) == known.end()) {
            known.push_back(source.executor);
        }
    }
}

bool ShuffleFetcher::is_affected(const RunningTask& task) const {
    const auto has_changed = [&](const TroubledRequest& request) {
        return covers(changed_, {request.source.executor, request.source.host});
    };
    return cluster_.now() < task.fetch.transfer_end ||
           covers(changed_, cluster_.executors.address(task.executor)) ||
           std::ranges::any_of(task.fetch.troubles, has_changed);
}

void ShuffleFetcher::review() {
    for (const ExecutorId executor : cluster_.executors.live()) {
        const Executor& process = cluster_.executors[executor];
        if (readers_[executor].fetching == 0 || process.is_frozen()) continue;
        for (RunningTask* task : cluster_.tasks.running_on(executor)) {
            if (task->phase != RunningTask::Phase::fetching || !is_affected(*task)) continue;
            cluster_.clock.cancel(task->alarm);
            advance(*task);
        }
    }
    changed_.clear();
}

}  // namespace stagesim
