#include "cluster/faults/message_rules.hpp"

#include <algorithm>

namespace stagesim {

std::optional<Duration> MessageRules::judge(const Message& message, std::uint64_t key) {
    Duration delay{};
    for (const FaultIndex fault : plan_.message_rules) {
        if (!selects(fault, message) || !rules_.hits(fault, key)) continue;
        const Fault& spec = plan_[fault];
        run_.events.emit_cause(FaultInjected{.kind = spec.kind,
                                             .fault = fault,
                                             .name = spec.name,
                                             .executor = executor_end(message),
                                             .stage = message.stage,
                                             .partition = message.partition,
                                             .task = message.task});
        if (spec.kind == FaultKind::drop_message) return std::nullopt;
        delay = std::min(delay + spec.by, max_duration);
    }
    return delay;
}

bool MessageRules::may_hit(const Message& message) const {
    return std::ranges::any_of(plan_.message_rules,
                               [&](FaultIndex fault) { return selects(fault, message); });
}

bool MessageRules::selects(FaultIndex fault, const Message& message) const {
    const Fault& spec = plan_[fault];
    return rules_.is_armed(fault) && spec.message.value_or(message.message) == message.message &&
           covers(spec.from, executors_.address(message.from)) &&
           covers(spec.to, executors_.address(message.to)) &&
           (spec.match.empty() || plan_.all[fault].message_filter->matches(MessageSent{message}));
}

}  // namespace stagesim
