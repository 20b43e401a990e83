#pragma once

#include "stagesim/events.hpp"

namespace stagesim {

/// The decisions that someone must carry out. Each call comes right after the decision's event,
/// with that event as the stream's cause, and must not call back into the driver.
class SchedulerBackend {
public:
    virtual ~SchedulerBackend() = default;

    /// `writes_shuffle` is false for a task of a result stage.
    virtual void launch_task(const TaskLaunched& launch, bool writes_shuffle) = 0;
    virtual void kill_task(const TaskKillRequested& kill) = 0;
    virtual void revive_offers() = 0;
    virtual void set_timer(const TimerSet& timer) = 0;
    virtual void kill_executors(const ExecutorKillRequested& kill) = 0;
};

}  // namespace stagesim
