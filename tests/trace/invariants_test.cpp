#include "checked_story.hpp"

namespace stagesim::test {
namespace {

struct Trial : CheckedStory {
    /// Partition 0 of a new attempt of reduce cannot fetch from executor 1.
    void fail_to_fetch(std::vector<std::int32_t> partitions = {0, 1}) {
        submit(reduce, std::move(partitions));
        const TaskLaunched task = launch(reduce, 0, 0);
        say(FetchFailed{task.task, task.executor, shuffle, 1, ExecutorId{1}, FetchError::refused});
        end(task, TaskOutcome::fetch_failed);
        fail(reduce, Reason::fetch_failed);
    }
};

TEST_CASE_METHOD(Trial, "a run that recovers from a lost output breaks no rule") {
    run_stage(map);
    fail_to_fetch();
    lose_output(1);
    say(ResubmitQueued{reduce, id_of(reduce)});
    run_stage(map, {1});
    run_stage(reduce);
    finish();
    is_sound();
}

TEST_CASE_METHOD(Trial, "parents-available") {
    run_stage(map);
    lose_output(1);
    submit(reduce, {0, 1});
    breaks("parents-available", "map has 1 of 2 outputs");
}

TEST_CASE_METHOD(Trial, "missing-partitions") {
    run_stage(map);
    SECTION("a map partition that has its output") {
        lose_output(1);
        submit(map, {0, 1});
        breaks("missing-partitions", "partition 0, which is not missing");
    }
    SECTION("a gap that is left out") {
        lose_output(0);
        lose_output(1);
        submit(map, {1});
        breaks("missing-partitions", "without its missing partition 0");
    }
    SECTION("fewer than the job needs") {
        submit(reduce, {1});
        breaks("missing-partitions", "its job needs 2");
    }
    SECTION("a result that the job has") {
        submit(reduce, {0, 1});
        succeed(launch(reduce, 1, 1));
        fail(reduce, Reason::fetch_failed);
        submit(reduce, {0, 1});
        breaks("missing-partitions", "partition 1, which is not missing");
    }
}

TEST_CASE_METHOD(Trial, "core-limit") {
    submit(map, {0, 1});
    SECTION("a second task on one core") {
        launch(map, 0, 0);
        launch(map, 1, 0);
        breaks("core-limit", "0 free cores");
    }
    SECTION("a task that needs two cores") {
        settings.task_cpus = 2;
        launch(map, 0, 0);
        breaks("core-limit", "1 free cores");
    }
    SECTION("the report frees the core, and the end does not free it again") {
        const TaskLaunched first = launch(map, 0, 0);
        say(about<TaskReported>(first, TaskOutcome::exception));
        launch(map, 1, 0);
        say(about<TaskEnded>(first, TaskOutcome::exception));
        launch(map, 0, 0);
        breaks("core-limit", "task 2");
    }
}

TEST_CASE_METHOD(Trial, "task-lifecycle") {
    submit(map, {0, 1});
    TaskLaunched task = launch(map, 0, 0);
    SECTION("an end without a launch") {
        say(about<TaskEnded>(next_task(map, 1, 1)));
        breaks("task-lifecycle", "was not launched");
    }
    SECTION("a report from elsewhere") {
        task.executor = ExecutorId{1};
        say(about<TaskReported>(task));
        breaks("task-lifecycle", "was not launched");
    }
    SECTION("a second launch") {
        task.executor = ExecutorId{1};
        say(task);
        breaks("task-lifecycle", "the next id is 1");
    }
    SECTION("a second report") {
        say(about<TaskReported>(task));
        say(about<TaskReported>(task));
        breaks("task-lifecycle", "reports twice");
    }
    SECTION("a second end, other than resubmitted") {
        succeed(task);
        say(about<TaskEnded>(task, TaskOutcome::resubmitted));
        say(about<TaskEnded>(task));
        breaks("task-lifecycle", "has ended before");
    }
    SECTION("resubmitted too early") {
        say(about<TaskEnded>(task, TaskOutcome::resubmitted));
        breaks("task-lifecycle", "before its end");
    }
    SECTION("a success without a report") {
        say(about<TaskEnded>(task));
        breaks("task-lifecycle", "without a report");
    }
    SECTION("a lost task needs no report") {
        say(about<TaskEnded>(task, TaskOutcome::executor_lost));
        is_sound();
    }
}

TEST_CASE_METHOD(Trial, "complete-jobs") {
    run_stage(map);
    const JobEnded success{job, Outcome::succeeded};
    const JobSubmitted map_job{JobId{1}, 0, map, true, "", 2, {map}, {id_of(map)}};
    SECTION("one partition twice is not two") {
        submit(reduce, {0, 1});
        succeed(launch(reduce, 0, 0));
        succeed(launch(reduce, 0, 1));
        say(success);
        breaks("complete-jobs", "without 1 of its partitions");
    }
    SECTION("a result job ends once") {
        run_stage(reduce);
        say(success);
        say(success);
        breaks("complete-jobs", "ends twice");
    }
    SECTION("a map-stage job may end twice, but not with a gap") {
        say(map_job);
        say(JobEnded{map_job.job, Outcome::succeeded});
        say(JobEnded{map_job.job, Outcome::succeeded});
        lose_output(0);
        say(JobEnded{map_job.job, Outcome::succeeded});
        breaks("complete-jobs", "without 1 of its partitions");
    }
    SECTION("only a hung run leaves a job open") {
        say(RunEnded{Outcome::succeeded});
        breaks("complete-jobs", "with a job open");
    }
    SECTION("a failed job fails the run") {
        say(JobEnded{job, Outcome::failed, Reason::cancelled});
        say(RunEnded{Outcome::succeeded});
        breaks("complete-jobs", "though a job failed");
    }
}

TEST_CASE_METHOD(Trial, "usable-executor") {
    constexpr ExecutorId executor{1};
    constexpr HostId host{1};
    using Case = std::pair<Event, std::string>;
    const Case bar =
        GENERATE_COPY(Case{ExecutorRemoved{executor, host, LossReason::crashed}, "was removed"},
                      Case{ExecutorDecommissioning{executor, host}, "is being decommissioned"},
                      Case{ExecutorExcluded{executor}, "is excluded"},
                      Case{HostExcluded{host}, "is on an excluded host"},
                      Case{ExecutorExcludedForStage{executor, map, id_of(map), 0}, "for the stage"},
                      Case{HostExcludedForStage{host, map, id_of(map), 0}, "for the stage"});
    settings.exclusion.task_and_stage = true;
    submit(map, {0, 1});
    say(bar.first);
    launch(map, 0, 0);
    launch(map, 1, 1);
    breaks("usable-executor", bar.second);
}

TEST_CASE_METHOD(Trial, "an exclusion that is lifted, or only announced, bars nothing") {
    submit(map, {0, 1});
    say(ExecutorExcluded{ExecutorId{0}});
    say(HostExcluded{HostId{0}});
    say(ExecutorUnexcluded{ExecutorId{0}});
    say(HostUnexcluded{HostId{0}});
    say(ExecutorExcludedForStage{ExecutorId{0}, map, id_of(map), 0});
    launch(map, 0, 0);
    is_sound();
}

TEST_CASE_METHOD(Trial, "fresh-outputs") {
    submit(map, {0, 1});
    succeed(launch(map, 0, 0));
    SECTION("an output that no task wrote") {
        say(MapOutputRegistered{shuffle, map, 1, ExecutorId{1}, 2});
        breaks("fresh-outputs", "no task has just written it");
    }
    const TaskLaunched straggler = launch(map, 1, 1);
    succeed(launch(map, 1, 0));
    complete(map);
    SECTION("a task from before its executor's fetch failure") {
        fail_to_fetch();
        succeed(straggler);
        breaks("fresh-outputs", "epoch is not above");
    }
    SECTION("an older attempt, which only an indeterminate stage must ignore") {
        lose_output(1);
        submit(map, {1});
        succeed(straggler);
        is_sound();
        scenario.stages[0].indeterminate = true;
        breaks("fresh-outputs", "indeterminate");
    }
}

TEST_CASE_METHOD(Trial, "output-counts") {
    submit(map, {0, 1});
    succeed(launch(map, 0, 0));
    SECTION("an overwritten output counted again") {
        end(launch(map, 0, 1), TaskOutcome::success);
        say(MapOutputRegistered{shuffle, map, 0, ExecutorId{1}, 2});
        breaks("output-counts", "2 outputs available, and has 1");
    }
    SECTION("a migrated output counted again") {
        say(MapOutputMigrated{shuffle, map, 0, ExecutorId{1}, 2});
        breaks("output-counts", "2 outputs available, and has 1");
    }
    SECTION("a removal of nothing") {
        say(MapOutputsRemoved{shuffle, map, {1}, 0, 0});
        breaks("output-counts", "was not registered");
    }
    SECTION("a removal that is not counted") {
        say(MapOutputsRemoved{shuffle, map, {0}, 1, 0});
        breaks("output-counts", "1 outputs available, and has 0");
    }
    SECTION("a gap that is not owned up to") {
        say(StageCompleted{map, id_of(map), 0, 0});
        breaks("output-counts", "0 outputs missing, and has 1");
    }
}

TEST_CASE_METHOD(Trial, "lost-outputs") {
    run_stage(map);
    const ExecutorRemoved removal{ExecutorId{1}, HostId{1}, LossReason::crashed};
    SECTION("kept without a shuffle service") {
        say(removal);
        submit(reduce, {0, 1});
        breaks("lost-outputs", "still lists 1 of its outputs");
        settings.shuffle.service = true;
        is_sound();
    }
    SECTION("migrated in time") {
        say(MapOutputMigrated{shuffle, map, 1, ExecutorId{0}, 2});
        say(removal);
        submit(reduce, {0, 1});
        is_sound();
    }
}

TEST_CASE_METHOD(Trial, "one-live-attempt") {
    submit(map, {0, 1});
    SECTION("submitted while running") {
        submit(map, {0, 1});
        breaks("one-live-attempt", "while it runs");
    }
    SECTION("a launch from a failed attempt") {
        fail(map, Reason::fetch_failed);
        launch(map, 0, 0);
        breaks("one-live-attempt", "not live");
    }
    SECTION("a launch from an older attempt") {
        const TaskLaunched old = next_task(map, 0, 0);
        complete(map);
        submit(map, {0, 1});
        say(old);
        breaks("one-live-attempt", "not live");
    }
    SECTION("an attempt number used again") {
        complete(map);
        say(StageSubmitted{map, id_of(map), job, 0, shuffle, {0, 1}});
        breaks("one-live-attempt", "as attempt 0, not 1");
    }
    SECTION("submitted after its removal") {
        say(StageRemoved{map, id_of(map)});
        submit(map, {0, 1});
        breaks("one-live-attempt", "no job has it");
    }
    SECTION("completed after its failure") {
        fail(map, Reason::fetch_failed);
        say(StageCompleted{map, id_of(map), 0, 2});
        breaks("one-live-attempt", "is not running");
    }
}

TEST_CASE_METHOD(Trial, "task-epochs") {
    submit(map, {0, 1});
    SECTION("a jump") {
        say(EpochRaised{2});
        breaks("task-epochs", "from 0 to 2");
    }
    SECTION("a task with the epoch of its launch") {
        raise_epoch();
        TaskLaunched task = next_task(map, 0, 0);
        task.epoch = 1;
        say(task);
        breaks("task-epochs", "submitted at epoch 0");
    }
    SECTION("no rise at a map stage's end") {
        say(StageCompleted{map, id_of(map), 0, 2});
        submit(map, {0, 1});
        breaks("task-epochs", "has not raised the epoch");
    }
}

TEST_CASE_METHOD(Trial, "task-failure-limit") {
    settings.task_max_failures = 2;
    submit(map, {0, 1});
    end(launch(map, 0, 0), TaskOutcome::exception);
    end(launch(map, 0, 0), TaskOutcome::killed);
    end(launch(map, 1, 0), TaskOutcome::exception);
    SECTION("one retry too many") {
        end(launch(map, 0, 0), TaskOutcome::result_lost);
        launch(map, 0, 0);
        breaks("task-failure-limit", "after 2 failures");
    }
    SECTION("one too few") {
        say(JobEnded{job, Outcome::failed, Reason::task_failures});
        breaks("task-failure-limit", "no task has failed 2 times");
    }
    SECTION("a success starts the count anew") {
        succeed(launch(map, 0, 0));
        end(launch(map, 0, 0), TaskOutcome::exception);
        launch(map, 0, 0);
        is_sound();
    }
}

TEST_CASE_METHOD(Trial, "stage-attempt-limit") {
    settings.stage_max_consecutive_attempts = 2;
    const ResubmitQueued retry{reduce, id_of(reduce)};
    run_stage(map);
    fail_to_fetch();
    say(retry);
    SECTION("given up too early") {
        say(JobEnded{job, Outcome::failed, Reason::consecutive_attempts});
        breaks("stage-attempt-limit", "after only 1");
    }
    SECTION("retried too often in a row") {
        fail_to_fetch();
        say(retry);
        breaks("stage-attempt-limit", "after 2 failed attempts in a row");
    }
    SECTION("decommissioning excuses failures, but not from the limit on all attempts") {
        settings.stage_max_attempts = 2;
        say(ExecutorDecommissioning{ExecutorId{1}, HostId{1}});
        fail_to_fetch();
        say(retry);
        submit(reduce, {0, 1});
        breaks("stage-attempt-limit", "a limit of 2 attempts");
    }
}

}  // namespace
}  // namespace stagesim::test
