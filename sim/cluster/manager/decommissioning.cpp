#include "cluster/manager/decommissioning.hpp"

#include "cluster/cluster.hpp"

namespace stagesim {
namespace {

constexpr Duration poll_interval = std::chrono::seconds(1);

}  // namespace

void Decommissioning::give_notice(ExecutorId executor) {
    if (!cluster_.settings.decommission.enabled || has_begun(executor)) return;
    const Executor& process = cluster_.executors[executor];
    if (!process.alive || process.is_frozen()) return;
    cluster_.bus.send(to_driver(MessageKind::executor_decommissioning, executor));
    begin(executor);
}

void Decommissioning::begin(ExecutorId executor) {
    if (!last_busy_.try_emplace(executor, cluster_.now()).second) return;
    const DecommissionSettings& settings = cluster_.settings.decommission;
    cluster_.clock.after<&Decommissioning::poll>(poll_interval, this, executor);
    if (settings.force_kill_timeout) {
        cluster_.clock.after<&Decommissioning::force_kill>(*settings.force_kill_timeout, this,
                                                           executor);
    }
    if (settings.migrate_shuffle_blocks) cluster_.migration.start(executor);
}

void Decommissioning::poll(ExecutorId executor) {
    const Executor& process = cluster_.executors[executor];
    if (!process.alive) return;
    Instant& last_busy = last_busy_.at(executor);
    if (!cluster_.tasks.running_on(executor).empty() || process.is_frozen()) {
        last_busy = cluster_.now();
    } else if (!cluster_.settings.decommission.migrate_shuffle_blocks ||
               cluster_.migration.is_done(executor, last_busy)) {
        return cluster_.executors.exit(executor, LossReason::decommissioned);
    }
    cluster_.clock.after<&Decommissioning::poll>(poll_interval, this, executor);
}

void Decommissioning::force_kill(ExecutorId executor) {
    cluster_.executors.exit(executor, LossReason::decommissioned);
}

}  // namespace stagesim
