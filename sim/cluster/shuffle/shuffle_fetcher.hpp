#pragma once

#include <vector>

#include "cluster/executor/running_task.hpp"
#include "cluster/per_id.hpp"
#include "stagesim/fault.hpp"

namespace stagesim {

struct Cluster;

/// A task's one fetch of all its inputs. It is timed in closed form from its bytes; only sources
/// in trouble are followed one by one, through Spark's time-outs and retries.
class ShuffleFetcher {
public:
    explicit ShuffleFetcher(Cluster& cluster) : cluster_(cluster) {}

    void add(ExecutorId executor) { readers_.make(executor); }

    void start(RunningTask& task);
    /// Time has passed, or the sources' health has changed.
    void advance(RunningTask& task);
    /// The task leaves the fetching phase, whatever the reason.
    void stop(RunningTask& task);
    /// The fetch failure that a `fail_task` fault asked for.
    void fail_as_planned(RunningTask& task);

    void review_soon(const Party& changed);
    void expect_use(ExecutorId executor) const { prefetch(&readers_[executor]); }

private:
    struct Reader {
        Instant link_free;  ///< Its tasks' fetches take turns on its bandwidth.
        std::int32_t fetching = 0;
        /// Executors on its host whose directories it knows, and can read without them.
        std::vector<ExecutorId> known_neighbours;
    };

    /// What a connection to a source would meet.
    struct Condition {
        enum class Kind : std::uint8_t { fine, missing_file, refusing, unreachable, stalled };
        Kind kind = Kind::fine;
        EventId cause = EventId::none;
        EventId since = cause;  ///< When the source was last fine.
    };

    enum class Progress : std::uint8_t { solved, pending, task_failed };

    Sources& sources_of(const RunningTask& task, CachedStatuses& input);
    [[nodiscard]] bool reads_from_disk(ExecutorId reader, const Source& source) const;
    [[nodiscard]] Condition condition(ExecutorId reader, const Source& source) const;

    bool follow_troubles(RunningTask& task);
    bool find_troubles(RunningTask& task, bool starting);
    bool examine(RunningTask& task, const CachedStatuses& input, const Source& source,
                 bool starting);
    Progress follow(RunningTask& task, TroubledRequest& request);
    Progress fail_attempt(RunningTask& task, TroubledRequest& request, FetchError error,
                          EventId cause);
    [[nodiscard]] bool is_known_dead(ExecutorId reader, const Source& source) const;
    void fail(RunningTask& task, ShuffleId shuffle, const Source& source, FetchError error,
              EventId cause);
    void wait_or_finish(RunningTask& task);
    void learn_neighbours(const RunningTask& task, CachedStatuses& input);
    [[nodiscard]] bool is_affected(const RunningTask& task) const;
    void review();

    Cluster& cluster_;
    PerExecutor<Reader> readers_;
    std::int64_t fetching_ = 0;
    Alarm review_;
    std::vector<Party> changed_;  ///< Since the last review.
};

}  // namespace stagesim
