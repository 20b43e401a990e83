#include "cluster/hang.hpp"

#include <fmt/core.h>

#include "cluster/cluster.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

/// Nothing acknowledges these, and nothing sends them again.
bool strands_something(const Message& message) {
    return message.message == MessageKind::launch_task ||
           message.message == MessageKind::launched_executor ||
           (message.message == MessageKind::status_update && message.state != TaskState::running);
}

std::optional<Hang> blame_dropped_message(const Cluster& cluster) {
    std::optional<Hang> hang;
    std::int64_t others = 0;
    for (const RpcBus::Dropped& dropped : cluster.bus.dropped_by_faults()) {
        const Message& message = dropped.message;
        const ExecutorId executor = executor_end(message);
        if (!strands_something(message) || !cluster.backend.is_registered(executor)) continue;
        if (hang) {
            ++others;
            continue;
        }
        const std::string victim = message.task == TaskId::none
                                       ? "executor " + name_of(executor)
                                       : fmt::format("task {} of {}", number(message.task),
                                                     cluster.model.stage(message.stage).name);
        hang = {fmt::format("{}: its {} was dropped at {}", victim, name_of(message.message),
                            format_instant(dropped.time)),
                dropped.event};
    }
    if (others > 0) hang->reason += fmt::format(" (and {} more like it)", others);
    return hang;
}

}  // namespace

Hang diagnose_hang(const Cluster& cluster) {
    if (std::optional<Hang> hang = blame_dropped_message(cluster)) return *hang;
    if (!cluster.driver.has_pending_tasks()) {
        return {
            "a stage that a job needs has no task left to run: its task set was aborted while "
            "its output was available, and Spark never submits it again"};
    }
    if (cluster.backend.active_count() == 0) {
        return {"tasks are pending, but no usable executor is left and none is coming",
                cluster.backend.last_removal()};
    }
    return {"tasks are pending, but no usable executor that is left may take them",
            cluster.backend.last_removal()};
}

}  // namespace stagesim
