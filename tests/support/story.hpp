#pragma once

#include <map>
#include <set>
#include <vector>

#include "stagesim/scenario.hpp"

namespace stagesim::test {

/// The events of a run, told by hand. Its verbs keep to the protocol; say() takes anything.
///
/// The job reads "map" (2 partitions) in "reduce" (2), on executors 0 and 1 of one core each.
class Story {
public:
    static constexpr NodeId map{0};
    static constexpr NodeId reduce{1};
    static constexpr ShuffleId shuffle{0};
    static constexpr JobId job{0};

    Scenario scenario{.stages = {{.name = "map", .partitions = 2},
                                 {.name = "reduce", .partitions = 2, .parents = {map}}}};
    std::vector<Record> records;

    Story() {
        say(RunStarted{ClusterPolicy::fixed, 2, 1, 1});
        for (const int i : {0, 1}) say(ExecutorAdded{ExecutorId{i}, HostId{i}, 1});
        say(StageCreated{map, id_of(map), shuffle, 2});
        say(ShuffleRegistered{shuffle, map, 2});
        say(StageCreated{reduce, id_of(reduce), ShuffleId::none, 2, {map}, {id_of(map)}});
        say(JobSubmitted{job, 0, reduce, false, "", 2, {map, reduce}, {id_of(map), id_of(reduce)}});
    }

    static StageId id_of(NodeId stage) { return StageId{number(stage)}; }

    EventId say(Event event, EventId cause = EventId::none) {
        records.push_back({id_at<EventId>(records.size()), now_, cause, std::move(event)});
        return records.back().id;
    }

    void wait(Duration duration) { now_ += duration; }

    void submit(NodeId stage, std::vector<std::int32_t> partitions) {
        Attempt& attempt = attempts_[stage];
        attempt = {attempt.number + 1, epoch_};
        say(StageSubmitted{stage, id_of(stage), job, attempt.number,
                           stage == map ? shuffle : ShuffleId::none, std::move(partitions)});
    }

    TaskLaunched next_task(NodeId stage, std::int32_t partition, std::int32_t executor) {
        const Attempt& attempt = attempts_[stage];
        return {TaskId{tasks_++},
                stage,
                id_of(stage),
                attempt.number,
                partition,
                ExecutorId{executor},
                0,
                Locality::process_local,
                false,
                attempt.epoch};
    }

    TaskLaunched launch(NodeId stage, std::int32_t partition, std::int32_t executor) {
        const TaskLaunched task = next_task(stage, partition, executor);
        say(task);
        return task;
    }

    template <class Type>
    static Type about(const TaskLaunched& task, TaskOutcome outcome = TaskOutcome::success) {
        return {task.task,      task.stage,    task.stage_id, task.stage_attempt,
                task.partition, task.executor, outcome};
    }

    EventId end(const TaskLaunched& task, TaskOutcome outcome, EventId cause = EventId::none) {
        say(about<TaskReported>(task, outcome));
        return say(about<TaskEnded>(task, outcome), cause);
    }

    void succeed(const TaskLaunched& task) {
        end(task, TaskOutcome::success);
        if (task.stage != map) return;
        outputs_.insert(task.partition);
        say(MapOutputRegistered{shuffle, map, task.partition, task.executor, available()});
    }

    void raise_epoch() { say(EpochRaised{++epoch_}); }

    void complete(NodeId stage) {
        say(StageCompleted{stage, id_of(stage), attempts_[stage].number,
                           stage == map ? 2 - available() : 0});
        if (stage == map) raise_epoch();
    }

    EventId fail(NodeId stage, Reason reason, EventId cause = EventId::none) {
        return say(StageFailed{stage, id_of(stage), attempts_[stage].number, reason}, cause);
    }

    void lose_output(std::int32_t partition) {
        raise_epoch();
        outputs_.erase(partition);
        say(MapOutputsRemoved{shuffle, map, {partition}, available(), epoch_});
    }

    /// Each partition runs on the executor of its number, for `duration`.
    void run_stage(NodeId stage, const std::vector<std::int32_t>& partitions = {0, 1},
                   Duration duration = {}) {
        submit(stage, partitions);
        std::vector<TaskLaunched> tasks;
        tasks.reserve(partitions.size());
        for (const std::int32_t partition : partitions)
            tasks.push_back(launch(stage, partition, partition));
        wait(duration);
        for (const TaskLaunched& task : tasks) succeed(task);
        complete(stage);
    }

    void finish(Reason failure = Reason::none, EventId cause = EventId::none) {
        const Outcome outcome = failure == Reason::none ? Outcome::succeeded : Outcome::failed;
        for (const NodeId stage : {map, reduce}) say(StageRemoved{stage, id_of(stage)});
        say(JobEnded{job, outcome, failure}, cause);
        say(RunEnded{outcome});
    }

    void show(Observer& observer) const {
        const EventTypes wanted = observer.interests();
        for (const Record& record : records) {
            if (wanted[record.event.index()]) observer.observe(record);
        }
    }

private:
    struct Attempt {
        std::int32_t number = -1;
        std::int32_t epoch = 0;
    };

    [[nodiscard]] std::int32_t available() const {
        return static_cast<std::int32_t>(outputs_.size());
    }

    Instant now_;
    std::int32_t epoch_ = 0;
    std::int32_t tasks_ = 0;
    std::map<NodeId, Attempt> attempts_;
    std::set<std::int32_t> outputs_;
};

}  // namespace stagesim::test
