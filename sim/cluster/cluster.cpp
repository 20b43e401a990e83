#include "cluster/cluster.hpp"

namespace stagesim {

void Cluster::route(Envelope& envelope) {
    const Message& message = envelope.message;
    switch (message.message) {
        case MessageKind::status_update:
            return backend.on_status_update(envelope);
        case MessageKind::launch_task:
            return tasks.launch(message, envelope.description);
        case MessageKind::kill_task:
            return tasks.kill(message.to, message.task);
        case MessageKind::get_map_output_statuses:
            return tracker.on_request(envelope);
        case MessageKind::map_output_statuses:
            return tracker_workers.on_reply(message.to, std::exchange(envelope.statuses, {}));
        case MessageKind::heartbeat:
            return heartbeats.on_heartbeat(envelope);
        case MessageKind::heartbeat_response:
            return heartbeats.on_response(message.to);
        case MessageKind::register_executor:
            return backend.on_register(envelope);
        case MessageKind::registered_executor:
            return executors.on_registered(message.to);
        case MessageKind::launched_executor:
            return backend.on_launched(message.from);
        case MessageKind::stop_executor:
            return executors.exit(message.to, LossReason::refused);
        case MessageKind::decommission_executor:
            return decommissioning.begin(message.to);
        case MessageKind::executor_decommissioning:
            return backend.on_decommissioning(message.from,
                                              manager.is_doomed(executors[message.from].host));
        case MessageKind::update_block_info:
            return driver.map_output_migrated(message.shuffle, message.partition, message.task,
                                              message.from);
        case MessageKind::none:
            break;
    }
    STAGESIM_ASSERT(false);
}

void Cluster::route_time_out(const Message& request) {
    if (request.message == MessageKind::get_map_output_statuses) {
        tracker_workers.on_time_out(request.from, request.shuffle);
    } else if (request.message == MessageKind::heartbeat) {
        heartbeats.on_time_out(request.from);
    } else {
        executors.exit(request.from, LossReason::refused);
    }
}

}  // namespace stagesim
