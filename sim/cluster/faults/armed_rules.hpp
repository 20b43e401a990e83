#pragma once

#include <optional>
#include <vector>

#include "cluster/context.hpp"
#include "cluster/faults/fault_plan.hpp"

namespace stagesim {

/// Which faults lie in wait for a task or a message, and for how many more hits.
class ArmedRules {
public:
    ArmedRules(const RunContext& run, const FaultPlan& plan)
        : run_(run), plan_(plan), armed_(plan.all.size()) {}

    /// `where` narrows a task rule to one executor or host.
    void arm(FaultIndex fault, std::optional<Party> where) {
        const Fault& spec = plan_[fault];
        const std::int64_t unstated_hits = spec.every && !spec.lasts ? 1 : INT64_MAX;
        const bool timed = spec.lasts && is_rule(spec.kind);
        armed_[fault] = {.hits_left = spec.times ? *spec.times : unstated_hits,
                         .until = timed ? run_.now() + *spec.lasts : Clock::beyond_the_end,
                         .where = where};
    }

    [[nodiscard]] bool is_armed(FaultIndex fault) const {
        return armed_[fault].hits_left > 0 && run_.now() < armed_[fault].until;
    }
    [[nodiscard]] const std::optional<Party>& where(FaultIndex fault) const {
        return armed_[fault].where;
    }

    /// Draws whether an armed rule hits what `key` stands for, and counts it if so.
    bool hits(FaultIndex fault, std::uint64_t key) {
        STAGESIM_ASSERT(is_armed(fault));
        const std::optional<double>& probability = plan_[fault].probability;
        if (probability &&
            !run_.random(Purpose::fault_chance, plan_.all[fault].key, key).chance(*probability)) {
            return false;
        }
        --armed_[fault].hits_left;
        return true;
    }

private:
    struct Armed {
        std::int64_t hits_left = 0;
        Instant until;
        std::optional<Party> where;
    };

    const RunContext& run_;
    const FaultPlan& plan_;
    std::vector<Armed> armed_;
};

}  // namespace stagesim
