#pragma once

#include <cstdint>
#include <memory>

#include "cluster/faults/fault_plan.hpp"
#include "cluster/model.hpp"
#include "events/event_stream.hpp"
#include "stagesim/progress.hpp"

namespace stagesim {

/// One run of a cluster, from `run_started` to `run_ended`, a number of steps at a time.
class ClusterRun {
public:
    /// The model, the plan and the stream must outlive it.
    ClusterRun(const Model& model, const FaultPlan& plan, std::uint64_t seed, EventStream& events);
    ~ClusterRun();

    /// Takes up to that many steps. Returns whether there are more.
    bool advance(std::int64_t steps);
    /// Ends it as `stopped`, unless it is over.
    void cancel();
    [[nodiscard]] Progress progress() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace stagesim
