#include "driver/rig.hpp"
#include "support/catch.hpp"

namespace stagesim::test {

TEST_CASE("a preference for a place that never exists costs no wait") {
    Rig rig({node_at({HostId{INT32_MAX}, ExecutorId{INT32_MAX - 1}})}, 1, 1);
    rig.submit(0);
    rig.offer_all();
    CHECK(rig.launches.at(0).locality == Locality::any);
}

TEST_CASE("the last wait runs out when every level has had its time") {
    Rig rig({node_at({HostId{0}, ExecutorId{0}}, 2)}, 2, 1);
    rig.set_time(1'000'700us);
    rig.submit(0);
    rig.offer_all();
    CHECK(rig.driver.last_wait_expiry() == Instant(7s));

    rig.set_time(7s - 1us);
    rig.offer_all();
    CHECK(rig.launches.size() == 1);
    rig.set_time(7s);
    rig.offer_all();
    CHECK(rig.launches.size() == 2);
    CHECK_FALSE(rig.driver.last_wait_expiry());
}

TEST_CASE("reduce locality is skipped from 1000 maps or reducers up") {
    const int maps = GENERATE(999, 1000);
    const int reducers = GENERATE(999, 1000);
    Rig rig({node(maps), node(reducers, {0})}, 1, 4);
    rig.submit(1);
    rig.run();
    const bool prefers = !rig.all<StageSubmitted>().at(1).preferred_hosts.empty();
    CHECK(prefers == (maps < 1000 && reducers < 1000));
}

TEST_CASE("each reader of a shuffle divides the bytes by its own width") {
    std::vector nodes{node(2), node(1, {0}), node(10, {0})};
    nodes[0].output_bytes = {9, 10};  // For ten readers, the first map's blocks are empty.
    Rig rig(nodes, 2, 10);
    rig.submit(1);
    rig.submit(2);
    rig.run();
    const std::vector<StageSubmitted> stages = rig.all<StageSubmitted>();
    CHECK(stages.at(1).preferred_hosts == std::vector{HostId{0}, HostId{1}});
    CHECK(stages.at(2).preferred_hosts == std::vector{HostId{1}});
}

TEST_CASE("task sets that have refused many offers keep their place in the order") {
    Settings settings;
    settings.scheduler_mode = GENERATE(SchedulingMode::fifo, SchedulingMode::fair);
    const StageSpec on_first = node_at({.host = HostId{0}});
    Rig rig({node(2), on_first, node_at({.host = HostId{1}}), on_first, node(1), on_first}, 50, 1,
            settings);
    rig.submit(0);
    rig.offer_all();
    for (const int target : {1, 2, 3}) rig.submit(target);
    rig.offer_all();
    rig.submit(5);
    rig.offer_all();
    REQUIRE(rig.launches.size() == 2);
    CHECK(rig.driver.has_pending_tasks());
    rig.submit(4);

    SECTION("ahead of a later set that takes any place") {
        rig.end(0);
        rig.offer(0);
        CHECK(rig.launches.at(2).stage == NodeId{1});
        rig.offer(7);
        CHECK(rig.launches.at(3).stage == NodeId{4});
    }
    SECTION("in an offer of the whole cluster") {
        rig.end(0);
        rig.end(1);
        rig.offer_all();
        REQUIRE(rig.launches.size() == 5);
        CHECK(rig.launches[2].stage == NodeId{1});
        CHECK(rig.launches[3].stage == NodeId{2});
        CHECK(rig.launches[4].stage == NodeId{4});
    }
    SECTION("when their wait runs out") {
        rig.set_time(3s);
        rig.offer(7);
        CHECK(rig.launches.at(2).stage == NodeId{1});
    }
    SECTION("when the host that one waits for is lost") {
        rig.driver.cancel_job(JobId{0});
        rig.lose(1);
        rig.offer(7);
        CHECK(rig.launches.at(2).stage == NodeId{2});
    }
    SECTION("and leave it when their job is cancelled") {
        rig.driver.cancel_job(JobId{1});
        rig.end(0);
        rig.offer(0);
        CHECK(rig.launches.at(2).stage == NodeId{3});
    }
}

}  // namespace stagesim::test
