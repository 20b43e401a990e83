#include <utility>

#include "driver/rig.hpp"
#include "support/catch.hpp"

// What the transcripts of Spark cannot show, because the oracle has no such input or graph.
namespace stagesim::test {

TEST_CASE("a core that is offered between a report and its result gets the next task") {
    Rig rig({node(2)}, 1, 1);
    rig.submit(0);
    rig.offer(0);
    rig.report(0, TaskOutcome::exception);
    rig.offer(0);
    CHECK(rig.all<TaskEnded>().empty());
    rig.driver.task_result({TaskId{0}, TaskOutcome::exception});
    rig.run(1);

    // Had the failure been known at the offer, the retry would have gone first.
    REQUIRE(rig.launches.size() == 3);
    CHECK(rig.launches[1].partition == 1);
    CHECK(rig.launches[2].partition == 0);
    CHECK(rig.all<JobEnded>().at(0).outcome == Outcome::succeeded);
}

TEST_CASE("a result is handled even if an offer has closed its task set since the report") {
    Settings settings;
    settings.exclusion.task_and_stage = true;
    Rig rig({node(2), node(1)}, 1, 3, settings);
    rig.submit(0);
    rig.submit(1);
    rig.offer(0);
    rig.end(0, TaskOutcome::exception);
    rig.report(1);
    rig.offer(0);  // The only executor is busy with the other job, and barred from the retry.
    CHECK(rig.all<JobEnded>().at(0).reason == Reason::unschedulable);
    rig.driver.task_result({.task = TaskId{1}});
    CHECK(rig.all<TaskEnded>().back().task == TaskId{1});
}

TEST_CASE("a report from a lost executor is ignored, however late") {
    Rig rig({node(3000)}, 2, 1);
    rig.submit(0);
    rig.offer_all();
    rig.lose(0);
    CHECK_FALSE(rig.driver.task_reported(TaskId{0}, TaskOutcome::success));
    rig.run(1);
    REQUIRE(rig.all<JobEnded>().size() == 1);
    rig.driver.task_running(TaskId{0});
    CHECK_FALSE(rig.driver.task_reported(TaskId{0}, TaskOutcome::success));
}

TEST_CASE("stop fails the active jobs, and the driver then ignores its inputs") {
    Rig rig({node(1), node(2), node(2)}, 1, 1);
    for (const int target : {0, 1, 2}) rig.submit(target);
    rig.offer(0);
    rig.end(0);
    rig.offer(0);
    rig.driver.stop(Reason::executor_failures);

    const std::vector<JobEnded> ends = rig.all<JobEnded>();
    REQUIRE(ends.size() == 3);
    CHECK(ends[0].outcome == Outcome::succeeded);
    CHECK(ends[1].reason == Reason::executor_failures);
    CHECK(ends[2].reason == Reason::executor_failures);
    CHECK(rig.all<TaskKillRequested>().at(0).task == TaskId{1});
    CHECK(rig.driver.stopped());
    CHECK_FALSE(rig.driver.has_pending_tasks());

    const std::int64_t events = rig.events.count();
    rig.submit(0);
    rig.offer_all();
    rig.end(1);
    rig.lose(0);
    CHECK(rig.events.count() == events);
}

TEST_CASE("offers are read only as far as tasks are pending") {
    Rig rig({node(4)}, 1000, 8);
    rig.offer_all();
    CHECK(rig.offers_taken == 0);
    rig.submit(0);
    CHECK(rig.driver.has_pending_tasks());
    rig.offer_all();
    CHECK(rig.launches.size() == 4);
    CHECK(rig.offers_taken == 5);
    CHECK_FALSE(rig.driver.has_pending_tasks());
}

TEST_CASE("the version of a shuffle's statuses follows what Spark would serialise again") {
    Rig rig({node(2), node(1, {0})}, 3, 1);
    const ShuffleId shuffle{0};
    CHECK(rig.driver.map_statuses(shuffle).empty());
    rig.submit(1);
    rig.offer_all();
    std::int64_t version = rig.driver.map_statuses_version(shuffle);
    const auto changed = [&] {
        const std::int64_t now = rig.driver.map_statuses_version(shuffle);
        return std::exchange(version, now) != now;
    };

    rig.end(0);
    CHECK(changed());
    rig.driver.map_output_migrated(shuffle, 0, TaskId{1}, ExecutorId{2});  // Not its writer.
    CHECK_FALSE(changed());
    rig.driver.map_output_migrated(shuffle, 0, TaskId{0}, ExecutorId{2});
    CHECK(changed());
    rig.driver.worker_removed(HostId{0});
    CHECK_FALSE(changed());
    rig.driver.worker_removed(HostId{2});
    CHECK(changed());
}

TEST_CASE("a loss is told once for each shuffle that lost something") {
    Rig rig({node(4), node(1), node(2), node(1, {0, 1, 2})}, 2, 4);
    rig.submit(3);
    rig.run();
    rig.lose(1);

    const std::vector<MapOutputsRemoved> removals = rig.all<MapOutputsRemoved>();
    REQUIRE(removals.size() == 2);
    CHECK(removals[0].partitions == std::vector{1, 3});
    CHECK(removals[0].available == 2);
    CHECK(removals[1].shuffle == ShuffleId{2});
    CHECK(removals[1].epoch == 4);  // Three map stages have ended.
}

TEST_CASE("nodes may be declared in any order") {
    std::vector nodes{node(1, {2}), node(1), node(1, {1})};
    nodes[1].indeterminate = true;
    Rig rig(nodes, 1, 1);
    CHECK(rig.graph[NodeId{0}].indeterminate);
    CHECK(rig.graph.writer(ShuffleId{0}) == NodeId{1});
    rig.submit(0);
    CHECK(rig.all<JobSubmitted>().at(0).stages == std::vector{NodeId{1}, NodeId{2}, NodeId{0}});
    rig.run();
    CHECK(rig.all<JobEnded>().at(0).outcome == Outcome::succeeded);
}

TEST_CASE("a result job on a node that writes a shuffle registers no output") {
    Rig rig({node(2), node(1, {0})}, 1, 2);
    rig.submit(0);
    rig.run();
    CHECK(rig.all<JobEnded>().size() == 1);
    CHECK(rig.driver.map_statuses(ShuffleId{0}).empty());
}

TEST_CASE("an abort fails the jobs of both kinds of stage on its node") {
    Settings settings;
    settings.task_max_failures = 1;
    Rig rig({node(1), node(1, {0}), node(1)}, 1, 3, settings);
    for (const int target : {0, 1, 2}) rig.submit(target);
    rig.offer(0);
    rig.end(GENERATE(0, 1), TaskOutcome::exception);
    const std::vector<JobEnded> ends = rig.all<JobEnded>();
    REQUIRE(ends.size() == 2);
    CHECK(ends[0].job == JobId{0});
    CHECK(ends[1].job == JobId{1});
}

TEST_CASE("a straggler is due on the first millisecond past the limit") {
    Settings settings;
    settings.speculation.enabled = true;
    settings.speculation.quantile = 0.5;
    Rig rig({node(2)}, 2, 1, settings);
    rig.submit(0);
    rig.set_time(900us);
    rig.offer_all();
    CHECK_FALSE(rig.driver.next_speculation());
    rig.set_time(200'100us);
    rig.end(0);  // It took 200 ms on Spark's clock, so the limit is 600 ms.
    CHECK(rig.driver.next_speculation() == Instant(601ms));

    rig.set_time(600'999us);
    rig.driver.check_speculatable_tasks();
    CHECK(rig.all<TaskSpeculatable>().empty());
    rig.set_time(601ms);
    rig.driver.check_speculatable_tasks();
    CHECK(rig.all<TaskSpeculatable>().size() == 1);
    CHECK_FALSE(rig.driver.next_speculation());
}

TEST_CASE("a host is excluded until the first offer after its expiry") {
    Settings settings;
    settings.shuffle.service = true;
    settings.exclusion = {.application = true, .on_fetch_failure = true, .timeout = 10s};
    Rig rig({node(1), node(1, {0})}, 1, 1, settings);
    rig.submit(1);
    rig.offer(0);
    rig.end(0);
    rig.offer(0);
    rig.end({TaskId{1}, TaskOutcome::fetch_failed, ShuffleId{0}, 0, ExecutorId{0}});
    CHECK(rig.driver.last_wait_expiry() == Instant(10'001ms));

    rig.set_time(10'000'999us);
    rig.offer(0);
    CHECK(rig.driver.is_excluded(HostId{0}));
    rig.set_time(10'001ms);
    rig.offer(0);
    CHECK_FALSE(rig.driver.is_excluded(HostId{0}));
    CHECK_FALSE(rig.driver.last_wait_expiry());
}

}  // namespace stagesim::test
