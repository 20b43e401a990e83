#include "driver/rig.hpp"
#include "support/catch.hpp"

// The transcripts check what dynamic allocation decides. These check what they cannot show: that
// it comes to rest, and which events cause which.
namespace stagesim::test {
namespace {

Settings dynamic() {
    Settings settings;
    settings.allocation.enabled = true;
    return settings;
}

/// Makes the checks that the driver asks for, until it asks for none. Returns their times.
std::vector<Duration> check_until_rest(Rig& rig) {
    std::vector<Duration> times;
    while (const std::optional<Instant> next = rig.driver.next_allocation_check()) {
        REQUIRE(times.size() < 100);
        times.push_back(next->time_since_epoch());
        rig.set_time(times.back());
        rig.driver.check_allocation();
    }
    return times;
}

}  // namespace

TEST_CASE("without dynamic allocation no check is ever due") {
    Rig rig({node(4)}, 1, 1);
    rig.submit(0);
    CHECK_FALSE(rig.driver.next_allocation_check());
    CHECK_FALSE(rig.driver.allocation_state());
}

TEST_CASE("a backlog takes a check before and after each rise of the target, and then none") {
    Rig rig({node(10)}, 0, 1, dynamic());
    rig.submit(0);
    CHECK(check_until_rest(rig) == std::vector<Duration>{0s, 1s, 1s, 2s, 2s, 3s, 3s, 4s, 4s});
    CHECK(rig.all<AllocationChanged>().back().target == 10);
}

TEST_CASE("expired executors that the minimum keeps take no more checks") {
    Settings settings = dynamic();
    settings.allocation.min_executors = 2;
    Rig rig({node(1)}, 3, 1, settings);
    CHECK(check_until_rest(rig) == std::vector<Duration>{0s, 60s, 60s});
    CHECK(rig.released == std::vector{ExecutorId{0}});
    CHECK(rig.driver.allocation_state().value_or(AllocationState{}).expired.size() == 2);
}

TEST_CASE("an expired executor that is leaving anyway is tried once") {
    Rig rig({node(1)}, 1, 1, dynamic());
    rig.give_notice(0);
    CHECK(check_until_rest(rig) == std::vector<Duration>{0s, 60s, 60s});
    CHECK(rig.released.empty());
}

TEST_CASE("a release by decommissioning causes its offers, and has no cause in the new target") {
    Settings settings = dynamic();
    settings.decommission.enabled = true;
    Rig rig({node(1)}, 2, 1, settings);
    check_until_rest(rig);
    CHECK(rig.all<AllocationChanged>().size() == 1);
    CHECK(rig.released.size() == 2);
    CHECK(rig.causes_of_last<OffersRequested>() ==
          std::vector{OffersRequested::event, ExecutorDecommissioning::event});
}

TEST_CASE("a driver that has stopped asks for no check") {
    Rig rig({node(1)}, 1, 1, dynamic());
    REQUIRE(rig.driver.next_allocation_check());
    rig.driver.stop(Reason::cancelled);
    CHECK_FALSE(rig.driver.next_allocation_check());
}

}  // namespace stagesim::test
