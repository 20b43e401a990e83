#include "cluster/job_submitter.hpp"

#include "cluster/cluster.hpp"

namespace stagesim {

JobSubmitter::JobSubmitter(Cluster& cluster)
    : cluster_(cluster), entries_(cluster.model.jobs.size()), open_(entries_.size()) {
    cluster.events.subscribe(*this);
}

void JobSubmitter::start() {
    for (std::int32_t entry = 0; entry < std::ssize(entries_); ++entry) {
        const JobSpec& job = cluster_.model.jobs[entry];
        for (const std::int32_t other : job.after) entries_[other].after_its_end.push_back(entry);
        if (job.with) entries_[*job.with].after_its_start.push_back(entry);
        entries_[entry].awaited = static_cast<std::int32_t>(job.after.size()) + (job.with ? 1 : 0);
        if (entries_[entry].awaited == 0) schedule(entry);
    }
}

void JobSubmitter::fail_application(Reason reason) {
    cluster_.driver.stop(reason);
    skip_the_rest();
}

JobId JobSubmitter::active_job(std::int32_t entry) const {
    return entries_[entry].state == State::active ? entries_[entry].job : JobId::none;
}

void JobSubmitter::on(const Record&, const JobSubmitted& submitted) {
    entries_[submitted.entry].state = State::active;
    entries_[submitted.entry].job = submitted.job;
    entry_of_job_.resize(index_of(submitted.job) + 1);
    entry_of_job_.back() = submitted.entry;
}

void JobSubmitter::on(const Record& record, const JobEnded& ended) {
    const std::int32_t entry = entry_of_job_[index_of(ended.job)];
    if (entries_[entry].state != State::active) return;  // A map-stage job can end twice.
    entries_[entry].state = State::ending;
    entries_[entry].failed = ended.outcome != Outcome::succeeded;
    const CauseScope cause(cluster_.events, record.id);
    cluster_.clock.soon<&JobSubmitter::conclude>(this, entry);
}

void JobSubmitter::schedule(std::int32_t entry) {
    const JobSpec& job = cluster_.model.jobs[entry];
    const Instant due = std::max(cluster_.now(), Instant{job.at}) + job.delay;
    cluster_.clock.at<&JobSubmitter::submit>(due, this, entry);
}

void JobSubmitter::submit(std::int32_t entry) {
    if (entries_[entry].state != State::waiting) return;
    const JobSpec& job = cluster_.model.jobs[entry];
    cluster_.driver.submit_job({.node = job.stage,
                                .map_stage = job.map_stage,
                                .partitions = job.partitions,
                                .pool = job.pool,
                                .entry = entry});
    if (cluster_.driver.stopped()) return skip_the_rest();
    release(entries_[entry].after_its_start, false);
}

void JobSubmitter::skip(std::int32_t entry) {
    if (entries_[entry].state != State::waiting) return;
    cluster_.events.emit(JobSkipped{.entry = entry, .stage = cluster_.model.jobs[entry].stage});
    entries_[entry].state = State::ending;
    entries_[entry].failed = true;
    release(entries_[entry].after_its_start, true);
    conclude(entry);
}

void JobSubmitter::conclude(std::int32_t entry) {
    entries_[entry].state = State::done;
    any_failed_ |= entries_[entry].failed;
    --open_;
    if (cluster_.driver.stopped()) return skip_the_rest();
    release(entries_[entry].after_its_end, entries_[entry].failed);
}

void JobSubmitter::release(const std::vector<std::int32_t>& followers, bool failed) {
    for (const std::int32_t follower : followers) {
        if (failed && !cluster_.model.jobs[follower].even_after_failure) {
            cluster_.clock.soon<&JobSubmitter::skip>(this, follower);
        } else if (--entries_[follower].awaited == 0) {
            schedule(follower);
        }
    }
}

void JobSubmitter::skip_the_rest() {
    if (std::exchange(rest_skipped_, true)) return;
    any_failed_ = true;
    for (std::int32_t entry = 0; entry < std::ssize(entries_); ++entry) skip(entry);
}

}  // namespace stagesim
