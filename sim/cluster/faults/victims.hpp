#pragma once

#include <map>
#include <optional>
#include <vector>

#include "stagesim/fault.hpp"
#include "stagesim/random.hpp"

namespace stagesim {

struct Cluster;

/// Whom a fault hits: those it names, whoever has the role, or a draw among the living.
class Victims : public ObserverOf<Victims> {
public:
    struct Output {
        NodeId stage;
        std::int32_t partition;
        ExecutorId holder;
    };

    explicit Victims(Cluster& cluster);

    /// `within` narrows a draw to the host whose turn it is, or the executor whose task drew it.
    std::vector<Party> choose(const Fault& fault, Random& random,
                              std::optional<Party> within) const;
    /// For lose_map_output.
    std::vector<Output> choose_outputs(const Fault& fault, Random& random,
                                       std::optional<Party> within) const;
    /// The executor or host that a fault names, directly or by role.
    [[nodiscard]] std::optional<Party> named(const Fault& fault) const;

    void on(const Record& record, const TaskLaunched& launched);
    void on(const Record& record, const TaskEnded& ended);

private:
    [[nodiscard]] std::optional<ExecutorId> holder_of(const Role& role) const;
    [[nodiscard]] bool is_living(const Party& party) const;

    Cluster& cluster_;
    std::vector<bool> stage_has_role_;
    /// As the driver sees them, so a task counts from its launch.
    std::map<TaskId, Output> running_;
};

}  // namespace stagesim
