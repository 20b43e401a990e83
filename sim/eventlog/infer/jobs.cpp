#include "eventlog/infer/jobs.hpp"

#include <algorithm>
#include <set>

#include "scenario/limits.hpp"

namespace stagesim::eventlog {
namespace {

using JobSet = std::set<std::int32_t>;

/// When the job's last task ended. The simulated job ends then, so the time that the driver took
/// after it belongs to the next job's delay.
LogMillis work_done(const History& history, const InferredJob& job) {
    LogMillis last = job.failed ? job.ended : job.submitted;
    for_each_task(history.node(job.stage), [&](const LoggedTask& task) {
        if (task.succeeded() && task.finish() <= job.ended) last = std::max(last, task.finish());
    });
    const auto& attempts = history.node(job.stage).attempts;
    const auto dropped = [](const LoggedTask& task) { return task.end == TaskEnd::unfinished; };
    const bool known = !attempts.empty() && !attempts.back()->tasks.empty() &&
                       std::ranges::none_of(attempts.back()->tasks, dropped);
    return known ? last : job.ended;
}

/// For each job, the earlier map-stage jobs whose output its new stages read.
std::vector<JobSet> find_producers(const History& history) {
    std::vector<JobSet> producers(history.jobs.size());
    for (const InferredStage& node : history.nodes) {
        for (const NodeId parent : node.parents) {
            const std::size_t job = history.node(parent).job;
            if (job < node.job && history.jobs[job].map_stage) {
                producers[node.job].insert(static_cast<std::int32_t>(job));
            }
        }
    }
    return producers;
}

/// Goes through the jobs in order of submission, keeping track of which have ended.
class Dependencies {
public:
    explicit Dependencies(const History& history)
        : history_(history), producers_(find_producers(history)) {}

    JobSpec next() {
        const auto position = static_cast<std::int32_t>(done_at_.size());
        const InferredJob& job = history_.jobs[position];
        end_jobs_until(job.submitted);

        // A pool stands for a thread of the driver, which waits only for its own jobs.
        const bool alone = std::ssize(running_) == running_in_[job.pool];
        JobSet after = alone ? unawaited_ : unawaited_in_[job.pool];
        JobSpec spec{.name = job.name, .stage = job.stage, .map_stage = job.map_stage};
        for (const std::int32_t producer : producers_[position]) {
            if (running_.contains(producer)) {
                spec.with = producer;  // Submitting it second would crash the driver.
            } else if (!alone && history_.jobs[producer].pool != job.pool) {
                after.insert(producer);
            }
        }
        if (after.empty() && !spec.with && !running_.empty()) spec.with = *running_.begin();

        LogMillis since = spec.with ? history_.jobs[*spec.with].submitted : history_.start;
        for (const std::int32_t earlier : after) {
            since = std::max(since, done_at_[earlier]);
            spec.even_after_failure |= history_.jobs[earlier].failed;
        }
        spec.after.assign(after.begin(), after.end());
        spec.delay = duration_of(job.submitted - since);

        waits_for_.push_back(spec.after);
        done_at_.push_back(work_done(history_, job));
        running_.insert(position);
        ++running_in_[job.pool];
        if (!job.unfinished) ends_.emplace(job.ended, position);
        return spec;
    }

private:
    /// A job that has ended stands for all that it waited for, which keeps the lists short.
    void end_jobs_until(LogMillis now) {
        for (; !ends_.empty() && ends_.begin()->first <= now; ends_.erase(ends_.begin())) {
            const std::int32_t ended = ends_.begin()->second;
            const std::string& pool = history_.jobs[ended].pool;
            running_.erase(ended);
            --running_in_[pool];
            for (JobSet* set : {&unawaited_, &unawaited_in_[pool]}) {
                for (const std::int32_t earlier : waits_for_[ended]) set->erase(earlier);
                set->insert(ended);
            }
        }
    }

    const History& history_;
    std::vector<JobSet> producers_;
    std::vector<std::vector<std::int32_t>> waits_for_;
    std::vector<LogMillis> done_at_;
    std::set<std::pair<LogMillis, std::int32_t>> ends_;
    JobSet running_;
    std::map<std::string, std::int64_t> running_in_;
    // Jobs that have ended, and that no job that has ended waited for.
    JobSet unawaited_;
    std::map<std::string, JobSet> unawaited_in_;
};

/// The pools in which a stage began while a stage of an earlier job still had tasks to launch.
std::set<std::string> pools_with_overtaking(const History& history) {
    struct Launches {
        LogMillis first;
        LogMillis last;
        const InferredStage* node;
    };
    std::vector<Launches> stages;
    for (const InferredStage& node : history.nodes) {
        if (node.attempts.empty()) continue;
        Launches launches{INT64_MAX, 0, &node};
        bool free_to_run = true;  // Under FIFO too, a stage that waits for a host lets others by.
        std::vector<bool> launched(node.partitions);
        for (const LoggedTask& task : node.attempts.front()->tasks) {
            free_to_run &= task.locality == Locality::process_local;
            if (task.partition < 0 || launched[task.partition]) continue;
            launched[task.partition] = true;
            launches.first = std::min(launches.first, task.launch);
            if (free_to_run) launches.last = task.launch;
        }
        if (launches.first != INT64_MAX) stages.push_back(launches);
    }
    std::ranges::stable_sort(stages, {}, &Launches::first);
    std::set<std::string> pools;
    std::map<std::string, std::multimap<std::size_t, LogMillis>>
        launching;  // By pool, then by job.
    for (const Launches& stage : stages) {
        const std::string& pool = history.jobs[stage.node->job].pool;
        auto& others = launching[pool];
        while (!others.empty() && others.begin()->second <= stage.first)
            others.erase(others.begin());
        if (!others.empty() && others.begin()->first < stage.node->job) pools.insert(pool);
        others.emplace(stage.node->job, stage.last);
    }
    return pools;
}

}  // namespace

std::vector<JobSpec> infer_jobs(const History& history) {
    const bool any_ended = !std::ranges::all_of(history.jobs, &InferredJob::unfinished);
    Dependencies dependencies(history);
    std::vector<JobSpec> jobs;
    for (const InferredJob& job : history.jobs) {
        JobSpec& spec = jobs.emplace_back(dependencies.next());
        spec.pool = job.pool;
        spec.unfinished = job.unfinished && any_ended;
    }
    return jobs;
}

std::vector<PoolSpec> infer_pools(const History& history, Notes& notes) {
    const std::set<std::string> fair = pools_with_overtaking(history);
    std::vector<PoolSpec> pools;
    std::set<std::string> listed;
    for (const InferredJob& job : history.jobs) {
        const std::string name = job.pool.empty() ? "default" : job.pool;
        if (std::ssize(pools) == limits::pools || !listed.insert(name).second) continue;
        pools.push_back(
            {.name = name,
             .mode = fair.contains(job.pool) ? SchedulingMode::fair : SchedulingMode::fifo});
    }
    if (pools.size() > 1) {
        notes.count(NoteKind::assumed, std::ssize(pools), "pool",
                    "of weight 1 and no minimum share, as a log has no pool's settings");
    }
    return pools;
}

}  // namespace stagesim::eventlog
