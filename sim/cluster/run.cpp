#include "cluster/run.hpp"

#include <fmt/core.h>

#include "cluster/cluster.hpp"
#include "cluster/hang.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

constexpr std::int32_t max_executors_started = 1'000'000;
/// Spark retries for ever what it does not hold against the task.
constexpr std::int64_t max_uncounted_attempts = 1000;
constexpr std::int64_t steps_between_limit_checks = 256;
/// How long after the last job the messages in flight, such as kills, may still arrive.
constexpr Duration shutdown_grace = std::chrono::seconds(1);

struct LastEvent {
    std::int64_t count = 0;
    Instant time;
};

Hang at_limit(std::string_view limit) {
    return {fmt::format("the run was still busy at its limit of {}, and was stopped", limit)};
}

std::optional<Hang> check_limits(const Cluster& cluster, std::int64_t steps) {
    const std::int64_t max_attempts = cluster.settings.task_max_failures + max_uncounted_attempts;
    if (steps > cluster.model.max_steps) return at_limit(count_of(cluster.model.max_steps, "step"));
    if (cluster.executors.started() > max_executors_started) {
        return at_limit(count_of(max_executors_started, "executor"));
    }
    if (cluster.backend.most_attempts() > max_attempts) {
        return at_limit(count_of(max_attempts, "attempt") + " of one task or stage");
    }
    return std::nullopt;
}

/// Steps until the last job has ended, or says why that will not happen.
std::optional<Hang> run_jobs(Cluster& cluster) {
    LastEvent last_event;
    for (std::int64_t steps = 0;; ++steps) {
        cluster.faults.after_step();
        if (cluster.jobs.all_done()) return std::nullopt;
        cluster.ticks.after_step();
        if (cluster.events.count() != last_event.count) {
            last_event = {cluster.events.count(), cluster.now()};
        }
        if (!cluster.clock.has_work()) {
            // The ticks since then have only confirmed it.
            cluster.events.set_now(last_event.time);
            return diagnose_hang(cluster);
        }
        if (steps % steps_between_limit_checks == 0) [[unlikely]] {
            if (std::optional<Hang> stopped = check_limits(cluster, steps)) return stopped;
        }
        if (!cluster.clock.step(Instant{max_duration})) return at_limit("ten simulated years");
    }
}

void shut_down(Cluster& cluster) {
    cluster.backend.stop_offering();
    const Instant horizon = cluster.now() + shutdown_grace;
    while (cluster.bus.in_flight() > 0 && cluster.clock.step(horizon, true)) {
    }
}

}  // namespace

void run_model(const Model& model, std::uint64_t seed, EventStream& events) {
    Cluster cluster(model, seed, events);
    cluster.jobs.start();
    cluster.faults.start();
    events.emit(RunStarted{.cluster = model.cluster.policy,
                           .executors = static_cast<std::int32_t>(model.cluster.executors.size()),
                           .cores = model.cluster.cores,
                           .task_cpus = model.settings.task_cpus});
    cluster.manager.start();

    if (const std::optional<Hang> hang = run_jobs(cluster)) {
        events.set_cause(hang->cause);
        events.emit(RunEnded{.outcome = Outcome::hung, .reason = hang->reason});
        return;
    }
    shut_down(cluster);
    events.set_cause(EventId::none);
    events.emit(
        RunEnded{.outcome = cluster.jobs.any_failed() ? Outcome::failed : Outcome::succeeded});
}

}  // namespace stagesim
