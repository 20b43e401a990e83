#pragma once

#include "cluster/clock.hpp"

namespace stagesim {

struct Cluster;

/// The driver's two fixed-rate timers: reviving offers, and checking for stragglers. A tick that
/// cannot decide anything is never set, so idle hours cost nothing and a stuck run comes to rest.
class SchedulerTicks {
public:
    explicit SchedulerTicks(Cluster& cluster) : cluster_(cluster) {}

    /// The scheduler's state has changed, so the next ticks may have something to do.
    void note_input() { changed_ = true; }
    void after_step() {
        if (std::exchange(changed_, false)) set_ticks();
    }

private:
    void set_ticks();
    void set_revive_tick();
    void revive();
    void set_speculation_tick(Instant earliest);
    void check_speculation();

    Cluster& cluster_;
    bool changed_ = false;
    bool revive_set_ = false;
    Alarm speculation_;
    Instant speculation_due_;
};

}  // namespace stagesim
