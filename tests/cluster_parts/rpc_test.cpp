#include <set>

#include "cluster/rpc/heartbeats.hpp"
#include "cluster_parts/bench.hpp"

namespace stagesim::test {
namespace {

/// One connection, with a driver that answers requests for map statuses.
struct BusBench : Bench {
    BusBench() {
        bus.connect(first);
        bus.on_message<&BusBench::answer>(MessageKind::get_map_output_statuses, *this);
        bus.on_message<&BusBench::receive>(MessageKind::map_output_statuses, *this);
        bus.on_message<&BusBench::receive>(MessageKind::status_update, *this);
        bus.on_message<&BusBench::receive>(MessageKind::kill_task, *this);
        bus.on_time_out<&Calls<const Message&>::note>(MessageKind::get_map_output_statuses,
                                                      time_outs);
    }

    void ask() { bus.ask(to_driver(MessageKind::get_map_output_statuses, first), 5s); }
    void answer(const Envelope& request) {
        bus.reply(request.ask, to_executor(MessageKind::map_output_statuses, first));
    }
    void receive(const Envelope& /*envelope*/) { received.push_back(now()); }

    RpcBus bus{run};
    Times received;
    Calls<const Message&> time_outs;
};

TEST_CASE_METHOD(BusBench, "a long message holds up those behind it, in its direction only") {
    bus.send(to_executor(MessageKind::kill_task, first), 1s);
    bus.send(to_executor(MessageKind::kill_task, first));
    bus.send(to_driver(MessageKind::status_update, first));
    CHECK(bus.in_flight() == 3);
    run_until(2s);
    CHECK(received == Times{1ms, 1001ms, 1001ms});
}

TEST_CASE_METHOD(BusBench, "an ask gets its reply or its time-out, and never both") {
    ask();
    run_until(10s);
    CHECK(received == Times{2ms});

    bus.set_stalled(first, true);
    ask();
    run_until(20s);
    bus.set_stalled(first, false);
    run_until(30s);
    CHECK(times_of<AskTimedOut>() == Times{15s});
    CHECK(time_outs.arguments.size() == 1);
    CHECK(received.size() == 1);
}

TEST_CASE_METHOD(BusBench, "a paused process reads what came before it notices a time-out") {
    ask();
    bus.pause(first);
    run_until(60s);
    bus.resume(first);
    run_until(70s);
    CHECK(received == Times{60s});
    CHECK(time_outs.arguments.empty());
}

TEST_CASE_METHOD(BusBench, "what a dead process had sent arrives, unless the connection is reset") {
    const bool reset = GENERATE(false, true);
    bus.send(to_driver(MessageKind::status_update, first));
    bus.send(to_executor(MessageKind::kill_task, first));
    if (reset) bus.reset(first);
    bus.close(first);
    run_until(1s);
    CHECK(received.size() == (reset ? 0 : 1));
    CHECK(all<MessageDropped>().size() == (reset ? 2 : 1));
}

struct PulseBench : Bench {
    explicit PulseBench(std::string_view members = "", std::uint64_t seed = 1)
        : Bench(members, seed) {
        bus.connect(first);
        heartbeats.on_expiry(Callback<ExecutorId>::to<&PulseBench::expire>(*this));
        heartbeats.on_giving_up(gave_up.callback());
        heartbeats.start(first);
    }

    void expire(ExecutorId executor) {
        expired.push_back(now());
        heartbeats.stop(executor);
    }

    RpcBus bus{run};
    Heartbeats heartbeats{run, bus};
    Times expired;
    Calls<ExecutorId> gave_up;
};

TEST_CASE_METHOD(PulseBench, "a healthy executor's heartbeats are reckoned, and cost no step") {
    CHECK_FALSE(run.clock.has_work());
    run_until(1h);
    CHECK(heartbeats.last_seen(first) > Instant{1h - 10s});
    CHECK(heartbeats.beats() == 0);
}

TEST_CASE("silence is found by the first sweep after the time-out, wherever that falls") {
    std::set<std::int64_t> tens_of_seconds_late;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        PulseBench bench("", seed);
        bench.bus.pause(first);
        bench.run_until(1h);
        REQUIRE(bench.expired.size() == 1);
        const Duration late = bench.expired.front() - 120s;
        REQUIRE((late > 0s && late <= 60s));
        tens_of_seconds_late.insert(late / 10s);
    }
    CHECK(tens_of_seconds_late.size() == 6);
}

TEST_CASE_METHOD(PulseBench, "a pause shorter than the time-out is forgiven") {
    run_until(100s);
    bus.pause(first);
    run_until(200s);
    bus.resume(first);
    heartbeats.resume(first);
    run_until(1h);
    CHECK(expired.empty());
    CHECK_FALSE(run.clock.has_work());
}

TEST_CASE("an executor gives up after so many heartbeats in a row without an answer") {
    PulseBench bench(R"("conf": {"spark.executor.heartbeat.maxFailures": 3})");
    bench.bus.set_stalled(first, true);
    bench.run_until(100s);
    CHECK(bench.all<AskTimedOut>().size() == 3);
    CHECK(bench.gave_up.arguments == std::vector{first});
}

}  // namespace
}  // namespace stagesim::test
