#include "eventlog/infer/repair.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace stagesim::eventlog {
namespace {

/// Old versions note a stage's submission a little after its first launches, but never this much.
constexpr LogMillis impossibly_early = 60'000;

LogMillis first_submission(const LoggedStage& stage) {
    return *stage.attempts.begin()->second.submitted;
}

LogMillis last_activity(const LoggedStage& stage) {
    return last_activity(stage.attempts.rbegin()->second);
}

/// Also drops a task that is logged twice.
void put_in_order(std::vector<LoggedTask>& tasks) {
    const auto key = [](const LoggedTask& task) {
        return std::tuple(task.launch, task.index, task.executor, task.elapsed, task.end);
    };
    const auto same = [&](const LoggedTask& a, const LoggedTask& b) { return key(a) == key(b); };
    std::ranges::stable_sort(tasks, {}, key);
    tasks.erase(std::unique(tasks.begin(), tasks.end(), same), tasks.end());
}

void extend_unfinished(LoggedAttempt& attempt) {
    if (attempt.tasks.empty()) return;
    const LogMillis end = last_activity(attempt);
    for (LoggedTask& task : attempt.tasks) {
        if (task.end != TaskEnd::unfinished) continue;
        task.elapsed =
            static_cast<std::int32_t>(std::clamp<LogMillis>(end - task.launch, 0, INT32_MAX));
    }
}

void repair_attempts(Application& application, Notes& notes) {
    std::int64_t misplaced = 0;
    for (auto& entry : application.stages) {
        LoggedStage& stage = entry.second;
        for (auto& [number, attempt] : stage.attempts) {
            for (LoggedTask& task : attempt.tasks) {
                if (attempt.task_count == 0) {
                    stage.task_count = std::max(stage.task_count, task.index + 1);
                }
                if (task.launch + impossibly_early >= attempt.submitted) continue;
                task.launch = *attempt.submitted;
                ++misplaced;
            }
            put_in_order(attempt.tasks);
            if (!attempt.tasks.empty()) {
                const LogMillis first = attempt.tasks.front().launch;
                attempt.submitted = std::min(first, attempt.submitted.value_or(first));
            }
            if (!attempt.submitted) attempt.submitted = attempt.completed;
            extend_unfinished(attempt);
        }
        std::erase_if(stage.attempts, [](const auto& item) { return !item.second.submitted; });
    }
    notes.count(NoteKind::filled_in, misplaced, "launch time", "from before the stage began");
}

/// The stages that were submitted although no job lists them, each group under its final stage.
std::vector<std::vector<std::int32_t>> group_orphans(const Application& application) {
    std::set<std::int32_t> orphans;
    for (const auto& [id, stage] : application.stages) {
        if (!stage.attempts.empty()) orphans.insert(id);
    }
    for (const auto& [id, job] : application.jobs) {
        for (const std::int32_t stage : job.stages) orphans.erase(stage);
    }
    std::vector<std::vector<std::int32_t>> groups;
    while (!orphans.empty()) {
        // A stage is numbered after its parents.
        std::vector<std::int32_t> group{orphans.extract(std::prev(orphans.end())).value()};
        for (std::size_t next = 0; next < group.size(); ++next) {
            const auto& parents = application.stages.at(group[next]).parents;
            for (const std::int32_t parent : parents.value_or(std::vector<std::int32_t>{})) {
                if (orphans.erase(parent) > 0) group.push_back(parent);
            }
        }
        std::ranges::sort(group);
        groups.push_back(std::move(group));
    }
    std::ranges::reverse(groups);
    return groups;
}

/// Gives them to the jobs that end without having started, or else to new ones.
void adopt_orphans(Application& application, Notes& notes) {
    std::multimap<LogMillis, std::int32_t> unstarted;
    for (const auto& [id, job] : application.jobs) {
        if (!job.started) unstarted.emplace(job.completed.value_or(0), id);
    }
    auto groups = group_orphans(application);
    std::int32_t unused_id = 0;
    for (std::vector<std::int32_t>& group : groups) {
        const auto next = unstarted.lower_bound(last_activity(application.stages.at(group.back())));
        while (application.jobs.contains(unused_id)) ++unused_id;
        const std::int32_t id = next == unstarted.end() ? unused_id : next->second;
        if (next != unstarted.end()) unstarted.erase(next);
        application.jobs[id].stages = std::move(group);
    }
    notes.count(NoteKind::filled_in, std::ssize(groups), "job", "whose start is not in the log");
}

/// Before Spark 1.4, a stage is taken to read the stages of its job that ended before it began.
void infer_parents(Application& application, const LoggedJob& job) {
    std::vector<std::pair<LogMillis, std::int32_t>> ran;
    std::vector<std::int32_t> unread;  // The skipped stages, to begin with.
    for (const std::int32_t id : job.stages) {
        const LoggedStage& stage = application.stages[id];
        if (stage.attempts.empty()) {
            unread.push_back(id);
        } else {
            ran.emplace_back(first_submission(stage), id);
        }
    }
    std::ranges::sort(ran);
    // If no result stage ran, the job stopped short of it.
    if (!unread.empty() && (ran.empty() || application.stages[ran.back().second].writes_shuffle)) {
        ran.emplace_back(INT64_MAX, unread.back());
        unread.pop_back();
    }
    for (const auto& [submitted, id] : ran) {
        const bool last = id == ran.back().second;
        const auto runs_on = [&, at = submitted](std::int32_t other) {
            const LoggedStage& stage = application.stages[other];
            return !last && !stage.attempts.empty() && last_activity(stage) > at;
        };
        const auto done = std::stable_partition(unread.begin(), unread.end(), runs_on);
        auto& parents = application.stages[id].parents;
        if (!parents) parents.emplace(done, unread.end());
        unread.erase(done, unread.end());
        unread.push_back(id);
    }
}

void repair_parents(Application& application, Notes& notes) {
    std::int64_t inferred = 0;
    for (const auto& [id, job] : application.jobs) {
        const auto known = [&](std::int32_t stage) { return !!application.stages[stage].parents; };
        if (std::ranges::count_if(job.stages, known) == std::ssize(job.stages)) continue;
        infer_parents(application, job);
        inferred += job.stages.size() > 1 ? 1 : 0;
    }
    for (auto& [id, stage] : application.stages) {
        if (!stage.parents) stage.parents.emplace();
    }
    notes.count(NoteKind::filled_in, inferred, "stage graph", "from the order in which stages ran");
}

/// Takes a job's missing times from its stages. Returns false if they have none either.
bool repair_times(const Application& application, LoggedJob& job) {
    std::optional<LogMillis> first;
    std::optional<LogMillis> last;
    for (const std::int32_t id : job.stages) {
        const LoggedStage& stage = application.stages.at(id);
        if (stage.attempts.empty()) continue;
        first = std::min(first.value_or(INT64_MAX), first_submission(stage));
        last = std::max(last.value_or(0), last_activity(stage));
    }
    if (!job.submitted) job.submitted = first;
    if (!job.submitted) return false;
    job.completed = std::max(*job.submitted, job.completed.value_or(last.value_or(0)));
    return true;
}

/// Whether a job that has no end must have ended all the same.
bool was_over(const Application& application, const LoggedJob& job, LogMillis last_submission) {
    const LoggedStage& stage = application.stages.at(final_stage(application, job));
    if (stage.attempts.empty()) return false;
    const LoggedAttempt& attempt = stage.attempts.rbegin()->second;
    const bool all_ended = std::ranges::none_of(
        attempt.tasks, [](const LoggedTask& task) { return task.end == TaskEnd::unfinished; });
    const bool log_goes_on = application.ended || last_submission >= *job.completed;
    return log_goes_on && (attempt.completed || (all_ended && !attempt.tasks.empty()));
}

void repair_jobs(Application& application, Notes& notes) {
    std::int64_t untimed = 0;
    std::int64_t empty = 0;
    LogMillis last_submission = 0;
    for (auto entry = application.jobs.begin(); entry != application.jobs.end();) {
        LoggedJob& job = entry->second;
        untimed += job.started && !job.submitted ? 1 : 0;
        if (repair_times(application, job) && !job.stages.empty()) {
            last_submission = std::max(last_submission, *job.submitted);
            ++entry;
        } else {
            entry = application.jobs.erase(entry);
            ++empty;
        }
    }
    std::int64_t unended = 0;
    for (auto& [id, job] : application.jobs) {
        if (job.ended || !was_over(application, job, last_submission)) continue;
        const LoggedStage& stage = application.stages.at(final_stage(application, job));
        job.ended = true;
        job.failed = stage.attempts.rbegin()->second.failed;
        ++unended;
    }
    notes.count(NoteKind::filled_in, untimed, "job", "without times, which come from the stages");
    notes.count(NoteKind::filled_in, unended, "job", "whose end is not in the log");
    notes.count(NoteKind::skipped, empty, "job", "without a stage");
}

}  // namespace

LogMillis last_activity(const LoggedAttempt& attempt) {
    if (attempt.completed) return *attempt.completed;
    LogMillis last = *attempt.submitted;
    for (const LoggedTask& task : attempt.tasks) last = std::max(last, task.finish());
    return last;
}

std::int32_t final_stage(const Application& application, const LoggedJob& job) {
    std::set<std::int32_t> unread(job.stages.begin(), job.stages.end());
    for (const std::int32_t id : job.stages) {
        for (const std::int32_t parent : *application.stages.at(id).parents) unread.erase(parent);
    }
    return unread.empty() ? job.stages.back() : *unread.rbegin();
}

void repair(Application& application, Notes& notes) {
    repair_attempts(application, notes);
    adopt_orphans(application, notes);
    repair_parents(application, notes);
    repair_jobs(application, notes);
}

}  // namespace stagesim::eventlog
