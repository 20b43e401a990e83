#include "cluster_parts/executor_bench.hpp"

namespace stagesim::test {
namespace {

using Outcomes = std::vector<TaskOutcome>;

// Tasks.

TEST_CASE_METHOD(ExecutorBench, "a task's work stands still in a freeze, and follows a slowdown") {
    launch(first, map_stage);
    run_until(501ms);
    processes.freeze(first);
    run_until(10s);
    processes.slow_down(first, 4);
    processes.thaw(first);
    run_until(1min);
    CHECK(ends == Times{10s + 4 * 500ms + 1ms});
}

TEST_CASE("an executor warms up once, and its other tasks wait for that") {
    ExecutorBench bench(R"("cluster": {"warm_up": "3s"})");
    bench.launch(first, map_stage, 0);
    bench.run_until(1s);
    bench.launch(first, map_stage, 1);
    bench.run_until(10s);
    bench.launch(first, map_stage, 0);
    bench.run_until(1min);
    CHECK(bench.ends == Times{4002ms, 4002ms, 11002ms});
}

TEST_CASE_METHOD(ExecutorBench, "tasks share one request for statuses, and take turns to fetch") {
    launch(first, reduce_stage);
    launch(first, reduce_stage);
    run_until(1min);
    CHECK(status_requests == 1);
    CHECK(times_of<FetchFinished>() == Times{2003ms, 4003ms});
}

TEST_CASE_METHOD(ExecutorBench, "an executor's own outputs cost it no transfer") {
    locations = {first, second};
    launch(first, reduce_stage);
    run_until(1min);
    CHECK(all<FetchStarted>().at(0).bytes == mebibyte);
}

TEST_CASE_METHOD(ExecutorBench, "the fetch behind one that is killed moves up") {
    launch(first, reduce_stage);
    launch(first, reduce_stage);
    run_until(499ms);
    kill(first, TaskId{0});
    run_until(1min);
    CHECK(outcomes == Outcomes{TaskOutcome::killed, TaskOutcome::success});
    CHECK(times_of<FetchFinished>() == Times{2500ms});
}

TEST_CASE_METHOD(ExecutorBench, "statuses with a gap fail every task that waited for them") {
    locations = {second, ExecutorId::none};
    launch(first, reduce_stage);
    launch(first, reduce_stage);
    run_until(1min);
    CHECK(outcomes == Outcomes(2, TaskOutcome::metadata_fetch_failed));
}

TEST_CASE_METHOD(ExecutorBench, "a fetch retries a source that died, but not a missing file") {
    SECTION("three times, five seconds apart") {
        processes.exit(second, LossReason::crashed);
        launch(first, reduce_stage);
        run_until(1min);
        CHECK(times_of<FetchRetried>() == Times{3ms, 5003ms, 10003ms});
        CHECK(times_of<FetchFailed>() == Times{15003ms});
    }
    SECTION("a missing file") {
        events.emit_cause(FaultInjected{.kind = FaultKind::lose_map_output});
        files.lose(map_stage, 1, second);
        launch(first, reduce_stage);
        run_until(1min);
        CHECK(times_of<FetchFailed>() == Times{3ms});
        CHECK(all<FetchFailed>().at(0).partition == 1);
    }
    CHECK(outcomes == Outcomes{TaskOutcome::fetch_failed});
}

// Processes.

TEST_CASE_METHOD(ExecutorBench, "an exit closes the connection, and its tasks report nothing") {
    launch(first, map_stage);
    run_until(500ms);
    processes.exit(first, LossReason::crashed);
    processes.exit(first, LossReason::idle);
    run_until(1min);
    CHECK(outcomes.empty());
    CHECK(hang_ups.arguments == std::vector{first});
    CHECK(exits.arguments.size() == 1);
    CHECK(executors.live() == std::vector{second, third});
}

TEST_CASE_METHOD(ExecutorBench, "a process that is told to end does so once it runs, or in 10 s") {
    processes.freeze(second);
    processes.freeze(third);
    for (const ExecutorId executor : {first, second, third})
        processes.terminate(executor, LossReason::heartbeat_timeout);
    run_until(4s);
    processes.thaw(second);
    run_until(1min);
    CHECK(times_of<ExecutorExited>() == Times{0s, 4s, 10s});
}

// Leaving.

struct LeavingBench : ExecutorBench {
    LeavingBench()
        : ExecutorBench(R"("conf": {"spark.decommission.enabled": true,
              "spark.storage.decommission.enabled": true,
              "spark.storage.decommission.maxReplicationFailuresPerBlock": 1,
              "spark.storage.decommission.shuffleBlocks.maxThreads": 1})") {}

    void write_output(ExecutorId executor) { files.write(executor, {map_stage, 0, TaskId{9}}); }
};

TEST_CASE_METHOD(LeavingBench, "an idle executor with nothing to move leaves at its first look") {
    decommissioning.give_notice(first);
    run_until(1min);
    CHECK(times_of<ExecutorExited>() == Times{1s});
}

TEST_CASE_METHOD(LeavingBench, "only a scan that begins after the last task has ended counts") {
    // The task ends between the first scan and the first look, and leaves an output.
    launch(first, map_stage);
    run_until(500ms);
    decommissioning.give_notice(first);
    run_until(5min);
    CHECK(times_of<MigrationStarted>() == Times{30500ms});
    CHECK(moves.arguments.size() == 1);
    CHECK(times_of<ExecutorExited>() == Times{61500ms});
}

TEST_CASE_METHOD(LeavingBench, "a peer that is leaving costs no attempt, and a frozen one does") {
    const bool leaving = GENERATE(true, false);
    // Whichever of the peers is tried first, it is the one in trouble.
    write_output(first);
    decommissioning.give_notice(first);
    const ExecutorId tried = executors[first].departure->uploaders.at(0).peer;
    run_until(500ms);
    leaving ? decommissioning.give_notice(tried) : processes.freeze(tried);
    run_until(5min);
    CHECK(moves.arguments.size() == (leaving ? 1 : 0));
}

TEST_CASE_METHOD(LeavingBench, "an upload slows its peer's fetch, until its sender dies") {
    write_output(first);
    decommissioning.give_notice(first);
    const ExecutorId peer = executors[first].departure->uploaders.at(0).peer;
    locations.assign(2, peer == second ? third : second);
    launch(peer, reduce_stage);

    SECTION("three mebibytes in all") {
        run_until(1min);
        CHECK(times_of<FetchFinished>() == Times{3s});
    }
    SECTION("the fetch has had half of a second") {
        run_until(1003ms);
        processes.exit(first, LossReason::crashed);
        run_until(1min);
        CHECK(times_of<FetchFinished>() == Times{2503ms});
        CHECK(moves.arguments.empty());
    }
}

TEST_CASE_METHOD(LeavingBench, "outputs that have been cleaned up are not moved") {
    write_output(first);
    files.clean(model.graph[map_stage].shuffle);
    decommissioning.give_notice(first);
    run_until(1min);
    CHECK(moves.arguments.empty());
    CHECK(times_of<ExecutorExited>() == Times{1s});
}

}  // namespace
}  // namespace stagesim::test
