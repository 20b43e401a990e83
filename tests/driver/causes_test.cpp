#include <algorithm>

#include "driver/rig.hpp"
#include "support/catch.hpp"

namespace stagesim::test {
namespace {

using Names = std::vector<std::string_view>;

/// Runs the map task of a two-stage job, then fails the reader on its output.
void fail_first_fetch(Rig& rig) {
    rig.submit(1);
    rig.offer(0);
    rig.end(0);
    rig.offer(0);
    rig.inject_fault();
    rig.end({TaskId{1}, TaskOutcome::fetch_failed, ShuffleId{0}, 0, ExecutorId{0}});
    rig.events.set_cause(EventId::none);
}

}  // namespace

TEST_CASE("stages and shuffles are announced before their job") {
    Rig rig({node(1), node(1, {0})}, 1, 1);
    rig.submit(1);
    Names names;
    for (const Record& record : rig.records) names.push_back(event_name(record.event.index()));
    CHECK(names == Names{"stage_created", "shuffle_registered", "stage_created", "job_submitted",
                         "stage_submitted", "offers_requested", "stage_waiting"});
    CHECK(rig.events.cause() == EventId::none);
}

TEST_CASE("a stage's submission leads to what unblocked it") {
    Rig rig({node(1), node(1, {0})}, 1, 1);
    rig.submit(1);
    CHECK(rig.causes_of_last<StageSubmitted>() == Names{"stage_submitted", "job_submitted"});
    rig.run();
    CHECK(rig.causes_of_last<StageSubmitted>() ==
          Names{"stage_submitted", "stage_woken", "stage_completed", "task_ended"});
}

TEST_CASE("a failed job leads back to the fault") {
    Settings settings;
    settings.task_max_failures = 1;
    Rig rig({node(2), node(1), node(1, {0, 1})}, 1, 3, settings);
    rig.submit(2);
    rig.offer(0);
    rig.driver.task_running(TaskId{0});
    rig.inject_fault();
    SECTION("from a task's own failure") {
        rig.end(0, TaskOutcome::exception);
    }
    SECTION("from the loss of its executor") {
        rig.lose(0);
    }
    CHECK(rig.causes_of_last<JobEnded>() ==
          Names{"job_ended", "stage_failed", "task_ended", "fault_injected"});

    const Record& end =
        *std::ranges::find(rig.records, event_type<JobEnded>,
                           [](const Record& record) { return record.event.index(); });
    const Record& stage = rig.records[index_of(end.cause)];
    CHECK(std::get<TaskEnded>(rig.records[index_of(stage.cause)].event).task == TaskId{0});
}

TEST_CASE("a resubmitted stage leads back to the fetch failure") {
    Rig rig({node(1), node(1, {0})}, 1, 1);
    fail_first_fetch(rig);
    CHECK(rig.causes_of_last<MapOutputsRemoved>() ==
          Names{"map_outputs_removed", "task_ended", "fault_injected"});
    rig.driver.timer_fired(TimerId{0});
    CHECK(rig.causes_of_last<StageSubmitted>() == Names{"stage_submitted", "resubmit_queued",
                                                        "stage_failed", "task_ended",
                                                        "fault_injected"});
}

TEST_CASE("a job whose stage runs out of attempts leads back to the lost output") {
    Settings settings;
    settings.stage_max_attempts = settings.stage_max_consecutive_attempts = 1;
    Rig rig({node(2), node(1, {0})}, 2, 1, settings);
    rig.submit(1);
    rig.offer_all();
    rig.end(0);
    rig.inject_fault();
    rig.driver.worker_removed(HostId{0});
    rig.events.set_cause(EventId::none);
    rig.end(1);
    CHECK(rig.causes_of_last<JobEnded>() ==
          Names{"job_ended", "map_outputs_removed", "fault_injected"});
}

TEST_CASE("a job that cannot be rolled back leads back to the lost output") {
    std::vector nodes{node(1), node(2, {0}), node(1, {0})};
    nodes[0].indeterminate = true;
    Rig rig(nodes, 1, 1);
    rig.submit(1);
    for (const int task : {0, 1}) {
        rig.offer(0);
        rig.end(task);
    }
    rig.inject_fault();
    rig.driver.worker_removed(HostId{0});
    rig.events.set_cause(EventId::none);
    rig.submit(2);
    CHECK(rig.causes_of_last<StageFailed>() ==
          Names{"stage_failed", "map_outputs_removed", "fault_injected"});
}

TEST_CASE("an unschedulable job leads back to the failure that barred its task") {
    Settings settings;
    settings.exclusion.task_and_stage = settings.exclusion.application = true;
    Rig rig({node(1)}, 1, 1, settings);
    rig.submit(0);
    rig.offer(0);
    rig.inject_fault();
    rig.end(0, TaskOutcome::exception);
    rig.events.set_cause(EventId::none);
    rig.offer(0);
    CHECK(rig.causes_of_last<ExecutorKillRequested>() ==
          Names{"executor_kill_requested", "fault_injected"});
    rig.set_time(120s);
    rig.driver.timer_fired(TimerId{0});
    CHECK(rig.causes_of_last<JobEnded>() ==
          Names{"job_ended", "stage_failed", "task_ended", "fault_injected"});
}

}  // namespace stagesim::test
