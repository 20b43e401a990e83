#pragma once

#include "cluster/executor/executors.hpp"
#include "cluster/faults/armed_rules.hpp"
#include "cluster/rpc/rpc_bus.hpp"

namespace stagesim {

/// The faults that delay or drop messages.
class MessageRules final : public MessageFilter {
public:
    MessageRules(RunContext& run, const FaultPlan& plan, ArmedRules& rules,
                 const Executors& executors)
        : run_(run), plan_(plan), rules_(rules), executors_(executors) {}

    std::optional<Duration> judge(const Message& message, std::uint64_t key) override;
    [[nodiscard]] bool may_hit(const Message& message) const override;

private:
    [[nodiscard]] bool selects(FaultIndex fault, const Message& message) const;

    RunContext& run_;
    const FaultPlan& plan_;
    ArmedRules& rules_;
    const Executors& executors_;
};

}  // namespace stagesim
