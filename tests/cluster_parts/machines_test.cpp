#include <array>

#include "cluster/machines/hosts.hpp"
#include "cluster/machines/links.hpp"
#include "cluster/machines/network.hpp"
#include "cluster_parts/bench.hpp"

namespace stagesim::test {
namespace {

TEST_CASE("alarms ring by time and then in the order set, each for the cause that it was set for") {
    Bench bench;
    Calls<int> rung;
    Clock& clock = bench.run.clock;
    clock.after<&Calls<int>::note>(2s, &rung, 1);
    clock.after<&Calls<int>::note>(1s, &rung, 2);
    clock.after<&Calls<int>::note>(2s, &rung, 3);
    clock.cancel(clock.after<&Calls<int>::note>(1s, &rung, 4));
    bench.events.set_cause(EventId{7});
    Alarm moved = clock.after<&Calls<int>::note>(1s, &rung, 5);
    bench.events.set_cause(EventId::none);
    clock.move(moved, Instant{3s});

    while (clock.has_work()) clock.step(Clock::beyond_the_end);
    CHECK(rung.arguments == std::vector{2, 1, 3, 5});
    CHECK(bench.now() == 3s);
    CHECK(bench.events.cause() == EventId{7});
}

TEST_CASE("a background alarm is no work") {
    Bench bench;
    Calls<int> rung;
    bench.run.clock.after<&Calls<int>::note>(1s, &rung, 1, AlarmKind::background);
    CHECK_FALSE(bench.run.clock.has_work());
    bench.run_until(2s);
    CHECK(rung.arguments.size() == 1);
}

struct LinkBench : Bench {
    LinkBench() {
        links.on_moved(Traffic::fetch, moved.callback());
        links.on_moved(Traffic::migration, moved.callback());
    }

    void start(Transfer& transfer, Traffic traffic, std::int64_t mebibytes,
               ExecutorId link = first) {
        links.start(transfer, {link, link, traffic}, mebibytes * mebibyte);
    }

    Links links{run};
    Calls<ExecutorId> moved;
    Transfer one;
    Transfer other;
};

TEST_CASE_METHOD(LinkBench, "transfers of one kind take turns on a link, and links are apart") {
    start(one, Traffic::fetch, 3);
    run_until(1s);
    start(other, Traffic::fetch, 2);
    Transfer elsewhere;
    start(elsewhere, Traffic::fetch, 2, second);
    CHECK(one.end() == Instant{3s});
    CHECK(other.end() == Instant{5s});
    CHECK(elsewhere.end() == Instant{3s});
    CHECK(moved.arguments.empty());
}

TEST_CASE_METHOD(LinkBench, "a cancelled transfer gives back what it has not used") {
    start(one, Traffic::fetch, 100);
    start(other, Traffic::fetch, 2);
    run_until(10s);
    links.stop(one);
    CHECK(other.end() == Instant{12s});
    CHECK(moved.arguments == std::vector{first});
    start(one, Traffic::fetch, 1);
    CHECK(one.end() == Instant{13s});
}

TEST_CASE_METHOD(LinkBench, "kinds of traffic share a link evenly while both are busy") {
    start(one, Traffic::fetch, 10);
    run_until(2s);
    start(other, Traffic::migration, 3);
    CHECK(other.end() == Instant{8s});
    CHECK(one.end() == Instant{13s});

    // By 4 s each has had one more mebibyte, so seven of the fetch are left.
    run_until(4s);
    links.stop(other);
    CHECK(one.end() == Instant{11s});
}

TEST_CASE_METHOD(LinkBench, "a tracker's reply takes its share like any other traffic") {
    CHECK(links.carry_reply(second, mebibyte) == 1s);
    start(one, Traffic::fetch, 10);
    CHECK(links.carry_reply(first, mebibyte) == 2s);
    CHECK(one.end() == Instant{11s});
}

TEST_CASE("a busy link carries exactly its bandwidth, whatever starts when") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        LinkBench bench;
        Random random(seed, Purpose::search);
        std::array<Transfer, 12> transfers;
        std::int64_t total = 0;
        for (Transfer& transfer : transfers) {
            const auto mebibytes = static_cast<std::int64_t>(1 + random.below(20));
            bench.start(transfer, random.chance(0.5) ? Traffic::fetch : Traffic::migration,
                        mebibytes);
            total += mebibytes;
            // Less than the shortest takes, so the link is never idle.
            bench.run_until(bench.now() + Duration{random.below(1'000'000)});
        }
        const auto last = std::ranges::max_element(transfers, {}, &Transfer::end);
        REQUIRE(last->end() == Instant{std::chrono::seconds(total)});
    }
}

TEST_CASE("a cut parts its side from those it names, in both directions, until it heals") {
    const Address one{first, HostId{0}};
    const Address neighbour{second, HostId{0}};
    const Address far{third, HostId{1}};
    const std::array<Party, 1> only_the_driver{ExecutorId::driver};
    Network network;

    network.cut({.id = 1, .side = HostId{0}});
    CHECK(network.cut_between(one, far) != nullptr);
    CHECK(network.cut_between(far, one) != nullptr);
    CHECK(network.cut_between(one, neighbour) == nullptr);
    CHECK(network.cut_between(far, driver_address) == nullptr);

    network.cut({.id = 2, .side = HostId{0}, .others = only_the_driver});
    network.heal(HostId{0}, 1);
    CHECK(network.cut_between(one, far) == nullptr);
    CHECK(network.cut_between(driver_address, one) != nullptr);
}

TEST_CASE("a host that boots again has no notice, and its id is never new") {
    Hosts hosts;
    Calls<HostId> booted;
    hosts.on_boot(booted.callback());
    hosts.boot(HostId{3});
    hosts.doom(HostId{3});
    hosts.fail(HostId{3}, true, EventId{5});
    CHECK((!hosts[HostId{3}].up && hosts[HostId{3}].silent));
    hosts.boot(HostId{3});
    CHECK_FALSE(hosts[HostId{3}].doomed);
    CHECK(hosts.next_id() == HostId{4});
    CHECK(booted.arguments.size() == 2);
}

}  // namespace
}  // namespace stagesim::test
