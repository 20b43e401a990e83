#pragma once

#include <string>
#include <vector>

#include "eventlog/application.hpp"
#include "eventlog/infer/notes.hpp"

namespace stagesim::eventlog {

/// One stage of the scenario. Spark gives it a new id in each job that needs it.
struct InferredStage {
    std::string name;
    const LoggedStage* stage = nullptr;  ///< As it first ran.
    std::int32_t partitions = 0;
    std::vector<NodeId> parents;
    /// In order of submission. A task's `partition` is the node's, or -1 if that is not known.
    std::vector<LoggedAttempt*> attempts;
    std::size_t job = 0;  ///< The first that needs it, by position in History::jobs.
};

struct InferredJob {
    std::string name;
    NodeId stage = NodeId::none;
    bool map_stage = false;
    std::string pool;
    LogMillis submitted = 0;
    LogMillis ended = 0;  ///< If `unfinished`, its last task's end.
    bool failed = false;
    bool unfinished = false;
};

/// The application's stages and jobs, as a scenario will have them. It points into an Application.
struct History {
    std::vector<InferredStage> nodes;
    std::vector<InferredJob> jobs;  ///< In order of submission; never empty.
    LogMillis start = 0;            ///< The first job's submission.
    LogMillis end = 0;              ///< The latest of the jobs' `ended`.

    [[nodiscard]] const InferredStage& node(NodeId id) const { return nodes[index_of(id)]; }
};

/// The application must have been repaired. Throws Error if it has no job with a task.
History build_history(Application& application, Notes& notes);

/// Visits a node's tasks, attempt by attempt.
template <class Visit>
void for_each_task(const InferredStage& node, Visit visit) {
    for (LoggedAttempt* attempt : node.attempts) {
        for (LoggedTask& task : attempt->tasks) visit(task);
    }
}

/// A length of time for a scenario: never negative.
inline Duration duration_of(LogMillis length) {
    return std::chrono::milliseconds(std::max<LogMillis>(length, 0));
}

inline LogMillis millis_in(Duration duration) {
    return duration / std::chrono::milliseconds(1);
}

}  // namespace stagesim::eventlog
