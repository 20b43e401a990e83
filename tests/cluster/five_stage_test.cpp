#include <algorithm>

#include "cluster/simulated.hpp"
#include "stagesim/document.hpp"

namespace stagesim::test {
namespace {

const Simulated& five_stage() {
    static const Simulated run(read_scenario("scenarios/five-stage.json"));
    return run;
}

TEST_CASE("step 1: each map stage registers its shuffle before anything runs") {
    const Simulated& run = five_stage();
    CHECK(run.count("shuffle_registered") == 4);
    CHECK(run.in_order({"shuffle_registered shuffle=0 stage=stage0 partitions=4",
                        "shuffle_registered shuffle=1 stage=stage1 partitions=4",
                        "shuffle_registered shuffle=2 stage=stage2 partitions=4",
                        "shuffle_registered shuffle=3 stage=stage3 partitions=4",
                        "stage_submitted stage=stage0"}));
}

TEST_CASE("step 2: missing parents are submitted first, depth first, and their children wait") {
    const Simulated& run = five_stage();
    CHECK(run.in_order({"stage_submitted stage=stage0", "stage_submitted stage=stage1",
                        "stage_submitted stage=stage2", "stage_waiting stage=stage3",
                        "stage_waiting stage=stage4", "task_launched task=0"}));
    CHECK(run.events<StageWaiting>("stage_waiting stage=stage3").at(0).missing_parents ==
          std::vector{NodeId{1}, NodeId{2}});
}

TEST_CASE("step 3: each FINISHED fills one slot of mapStatuses") {
    const Simulated& run = five_stage();
    const auto outputs = run.events<MapOutputRegistered>("map_output_registered shuffle=0");
    REQUIRE(outputs.size() == 4);
    for (int i = 0; i < 4; ++i) {
        CHECK(outputs[i].available == i + 1);
        const std::string which = " stage=stage0 partition=" + std::to_string(outputs[i].partition);
        CHECK(run.in_order({"message_delivered message=StatusUpdate state=FINISHED" + which,
                            "task_reported" + which, "task_ended outcome=success" + which,
                            "map_output_registered" + which}));
    }
}

TEST_CASE("step 4: a map stage is done when it has all its outputs, and else reruns the gaps") {
    CHECK(five_stage().in_order(
        {"map_output_registered shuffle=1 available=4", "stage_completed stage=stage1 missing=0"}));

    const Simulated gaps(read_scenario("scenarios/map-gaps.json"));
    std::vector<std::int32_t> lost;
    for (const auto& removal : gaps.events<MapOutputsRemoved>("map_outputs_removed stage=map")) {
        lost.insert(lost.end(), removal.partitions.begin(), removal.partitions.end());
    }
    const auto again = gaps.events<StageSubmitted>("stage_submitted stage=map attempt=1").at(0);
    CHECK(std::ranges::includes(again.partitions, lost));
    CHECK(gaps.events<StageCompleted>("stage_completed stage=map").at(0).missing ==
          std::ssize(again.partitions));
    CHECK(again.partitions.size() < 4);
}

TEST_CASE(
    "step 5: children are looked at again; independent stages overlap, dependent ones never") {
    const Simulated& run = five_stage();
    CHECK(run.in_order({"stage_completed stage=stage0", "stage_woken stage=stage4",
                        "stage_waiting stage=stage4", "stage_completed stage=stage1",
                        "stage_waiting stage=stage3", "stage_completed stage=stage2",
                        "stage_submitted stage=stage3", "stage_completed stage=stage3",
                        "stage_submitted stage=stage4"}));
    CHECK(run.all("task_launched stage=stage2").back()->id < run.first("task_ended").id);
    CHECK(run.first("task_launched stage=stage3").id >
          run.all("task_ended stage=stage2").back()->id);
}

TEST_CASE("step 6: a cache miss goes through the tracker's queue and pool, once per executor") {
    const Simulated& run = five_stage();
    CHECK(run.in_order(
        {"task_launched stage=stage3 executor=0", "tracker_cache_missed executor=0 shuffle=1",
         "message_sent message=GetMapOutputStatuses from=0 to=driver shuffle=1",
         "tracker_request_queued executor=0 shuffle=1",
         "tracker_request_served executor=0 shuffle=1", "tracker_cache_filled executor=0 shuffle=1",
         "tracker_cache_filled executor=0 shuffle=2", "fetch_finished executor=0",
         "task_ended stage=stage3 executor=0"}));
    // Executor 0 runs two of stage3's tasks.
    CHECK(run.count("tracker_cache_missed executor=0 shuffle=1") == 2);
    CHECK(run.count("tracker_request_queued executor=0 shuffle=1") == 1);
    CHECK(run.count("tracker_request_queued") == 3 * 4);
}

}  // namespace
}  // namespace stagesim::test
