#include "checked_story.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;

constexpr ExecutorId driver = ExecutorId::driver;
constexpr ExecutorId first{0};
constexpr ExecutorId second{1};

struct Wire : CheckedStory {
    std::int64_t sent = 0;

    Message send(ExecutorId from, ExecutorId to, MessageKind kind = MessageKind::status_update) {
        const Message message{.id = MessageId{sent++}, .message = kind, .from = from, .to = to};
        say(MessageSent{message});
        return message;
    }
    void deliver(const Message& message) { say(MessageDelivered{message}); }
    void drop(const Message& message) { say(MessageDropped{message, DropReason::fault}); }
    void time_out(const Message& ask) { say(AskTimedOut{ask.id, ask.message, ask.from}); }
};

TEST_CASE_METHOD(Wire, "message-delivery") {
    Message early = send(first, driver);
    const Message middle = send(first, driver);
    const Message late = send(first, driver);
    SECTION("other directions and connections need not wait, and a drop holds nothing up") {
        deliver(send(driver, first));
        deliver(send(second, driver));
        drop(middle);
        deliver(early);
        deliver(late);
        is_sound();
    }
    SECTION("out of order") {
        deliver(early);
        deliver(late);
        deliver(middle);
        breaks("message-delivery", "message 2 has overtaken message 1");
    }
    SECTION("delivered twice") {
        deliver(early);
        deliver(early);
        breaks("message-delivery", "message 0 is delivered, but is not in flight");
    }
    SECTION("held while many others pass, and then delivered twice") {
        for (int i = 0; i < 5000; ++i) deliver(send(second, driver));
        deliver(early);
        deliver(early);
        breaks("message-delivery", "message 0 is delivered, but is not in flight");
    }
    SECTION("dropped, and then delivered") {
        drop(middle);
        deliver(early);
        deliver(middle);
        breaks("message-delivery", "message 1 is delivered, but is not in flight");
    }
    SECTION("never sent") {
        early.id = MessageId{3};
        drop(early);
        breaks("message-delivery", "message 3 is dropped, but is not in flight");
    }
    SECTION("on another connection") {
        early.from = second;
        deliver(early);
        breaks("message-delivery", "not as it was sent");
    }
    SECTION("changed") {
        early.state = TaskState::failed;
        deliver(early);
        breaks("message-delivery", "not as it was sent");
    }
    SECTION("an id used again") {
        say(MessageSent{late});
        breaks("message-delivery", "message 2 is sent after message 2");
    }
    SECTION("past the driver") {
        send(first, second);
        breaks("message-delivery", "not between the driver and an executor");
    }
}

TEST_CASE_METHOD(Wire, "dead-executors") {
    say(ExecutorRemoved{first, HostId{0}, LossReason::excluded});
    const Message last_words = send(first, driver);  // Removed is not yet dead.
    say(ExecutorExited{first, HostId{0}, LossReason::excluded});
    deliver(last_words);
    const Message unheard = send(driver, first);
    SECTION("what is sent to it is dropped") {
        drop(unheard);
        is_sound();
    }
    SECTION("it receives") {
        deliver(unheard);
        breaks("dead-executors", "executor 0 receives message 1");
    }
    SECTION("it sends") {
        send(first, driver);
        breaks("dead-executors", "executor 0 sends message 2");
    }
    SECTION("its ask times out") {
        time_out(last_words);
        breaks("dead-executors", "executor 0 gives up on message 0");
    }
}

TEST_CASE_METHOD(Wire, "ask-time-outs") {
    Message ask = send(first, driver, MessageKind::heartbeat);
    time_out(ask);
    SECTION("the request may still arrive") {
        deliver(ask);
        is_sound();
    }
    SECTION("twice") {
        time_out(ask);
        breaks("ask-time-outs", "ask 0 times out twice");
    }
    SECTION("unsent") {
        ask.id = MessageId{1};
        time_out(ask);
        breaks("ask-time-outs", "ask 1 times out unsent");
    }
}

TEST_CASE_METHOD(Wire, "heartbeat-expiry") {
    settings.rpc.heartbeat_timeout = 120s;
    const ExecutorRemoved expiry{first, HostId{0}, LossReason::heartbeat_timeout};
    wait(100s);
    SECTION("too soon after it was added") {
        say(ExecutorAdded{ExecutorId{2}, HostId{2}, 1});
        wait(30s);
        say(ExecutorRemoved{ExecutorId{2}, HostId{2}, LossReason::heartbeat_timeout});
        breaks("heartbeat-expiry", "executor 2 is removed after 30s");
    }
    SECTION("too soon after a heartbeat") {
        deliver(send(first, driver, MessageKind::heartbeat));
        wait(50s);
        say(expiry);
        breaks("heartbeat-expiry", "executor 0 is removed after 50s");
    }
    SECTION("only its own heartbeats count, once delivered, and it may live on for a while") {
        deliver(send(first, driver));
        deliver(send(second, driver, MessageKind::heartbeat));
        const Message held = send(first, driver, MessageKind::heartbeat);
        wait(20s);
        say(expiry);
        deliver(held);
        wait(10s);
        say(ExecutorExited{first, HostId{0}, LossReason::heartbeat_timeout});
        is_sound();
    }
}

/// At a megabyte a second, a byte takes a microsecond.
struct Link : CheckedStory {
    Link() { scenario.network.bandwidth = 1'000'000; }

    void start(std::int32_t task, std::int64_t bytes, ExecutorId executor = first) {
        say(FetchStarted{TaskId{task}, executor, bytes});
    }
    void finish_after(Duration time, std::int32_t task, ExecutorId executor = first) {
        wait(time);
        say(FetchFinished{TaskId{task}, executor});
    }
};

TEST_CASE_METHOD(Link, "link-capacity") {
    wait(1s);  // An idle link saves nothing up.
    start(0, 1000);
    SECTION("rounded down") {
        finish_after(999us, 0);
        is_sound();
    }
    SECTION("too fast") {
        finish_after(998us, 0);
        breaks("link-capacity", "task 0 finishes its fetch 1us sooner");
    }
    SECTION("each executor has a link of its own") {
        start(1, 1000, second);
        finish_after(1000us, 0);
        finish_after(0us, 1, second);
        is_sound();
    }
    SECTION("two that each take the whole link") {
        start(1, 1000);
        finish_after(1000us, 0);
        finish_after(500us, 1);
        breaks("link-capacity", "task 1 finishes its fetch 498us sooner");
    }
    SECTION("a later one that shares the link and finishes first") {
        wait(500us);
        start(1, 100);
        finish_after(200us, 1);
        SECTION("holds up the other") {
            finish_after(400us, 0);
            is_sound();
        }
        SECTION("must hold up the other") {
            finish_after(300us, 0);
            breaks("link-capacity", "task 0 finishes its fetch 98us sooner");
        }
    }
    SECTION("one that never finishes takes nothing from the others, and lends them no time") {
        wait(5000us);
        start(1, 100);
        start(2, 100);
        finish_after(100us, 1);
        finish_after(50us, 2);
        breaks("link-capacity", "task 2 finishes its fetch 48us sooner");
    }
}

}  // namespace
}  // namespace stagesim::test
