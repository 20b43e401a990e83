#pragma once

#include <optional>
#include <vector>

#include "events/by_id.hpp"
#include "scenario/settings.hpp"

namespace stagesim {

/// Which executors have been idle for long enough to be given up.
class ExecutorMonitor {
public:
    explicit ExecutorMonitor(const Settings& settings) : settings_(settings) {}

    void add(ExecutorId executor, Instant now);
    void remove(ExecutorId executor);
    void task_started(ExecutorId executor) { ++executors_[executor].running; }
    void task_ended(ExecutorId executor, Instant now);
    void holds_output(ExecutorId executor, ShuffleId shuffle);
    /// A shuffle is in use while an active job has a stage for it.
    void set_in_use(ShuffleId shuffle, bool in_use);

    /// In the order of their names, as Spark has them.
    std::vector<ExecutorId> expired(Instant now);
    /// No executor that had not expired at the last call of expired() does so before this.
    [[nodiscard]] std::optional<Instant> next_deadline() const { return next_deadline_; }

private:
    struct Tracked {
        std::int32_t running = 0;
        std::int32_t shuffles_in_use = 0;
        Instant idle_since;
        std::vector<ShuffleId> shuffles;  ///< Ascending.
    };

    struct Shuffle {
        bool in_use = false;
        std::vector<ExecutorId> holders;
    };

    [[nodiscard]] std::optional<Instant> deadline(const Tracked& executor) const;
    void note_deadline(std::optional<Instant> deadline);

    const Settings& settings_;
    ById<ExecutorId, Tracked> executors_;
    ById<ShuffleId, Shuffle> shuffles_;
    std::vector<ExecutorId> present_;
    std::optional<Instant> next_deadline_;
    bool any_expired_ = false;
};

}  // namespace stagesim
