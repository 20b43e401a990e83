#include <set>

#include "events/event_stream.hpp"
#include "stagesim/pattern.hpp"
#include "support/catch.hpp"

namespace stagesim {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

const StageNames& stages() {
    static const StageNames names{"map", "reduce"};
    return names;
}

StageSubmitted submission() {
    return {.stage = NodeId{1}, .attempt = 2, .partitions = {0, 3}};
}

bool matches(std::map<std::string, FieldValue> fields) {
    return EventMatcher({"stage_submitted", std::move(fields)}, stages()).matches(submission());
}

TEST_CASE("a pattern matches on the fields it lists") {
    CHECK(matches({}));
    CHECK(matches({{"stage", "reduce"s}, {"attempt", std::int64_t{2}}}));
    CHECK_FALSE(matches({{"stage", "map"s}}));
    CHECK_FALSE(matches({{"shuffle", std::int64_t{0}}}));
    CHECK_FALSE(EventMatcher({"stage_failed"}, stages()).matches(submission()));
}

TEST_CASE("a list matches whole, and a single value matches a list that holds it") {
    CHECK(matches({{"partitions", std::vector<std::int64_t>{0, 3}}}));
    CHECK_FALSE(matches({{"partitions", std::vector<std::int64_t>{3}}}));
    CHECK(matches({{"partitions", std::int64_t{3}}}));
    CHECK_FALSE(matches({{"partitions", std::int64_t{1}}}));
}

TEST_CASE("a pattern that could never match is refused with the nearest name") {
    CHECK_THROWS_WITH(EventMatcher({"stage_submited"}, stages()),
                      test::contains("did you mean \"stage_submitted\""));
    CHECK_THROWS_WITH(matches({{"atempt", std::int64_t{0}}}), test::contains("\"attempt\""));
    CHECK_THROWS_WITH(matches({{"stage", "reduse"s}}), test::contains("\"reduce\""));
    CHECK_THROWS_WITH(matches({{"attempt", "two"s}}), test::contains("whole number"));
}

TEST_CASE("fields that do not apply are left out") {
    const auto fields = fields_of(ExecutorAdded{.executor = ExecutorId{3}, .cores = 0}, stages());
    REQUIRE(fields.size() == 2);
    CHECK((fields[0].first == "executor" && fields[0].second == FieldValue{"3"s}));
    CHECK((fields[1].first == "cores" && fields[1].second == FieldValue{std::int64_t{0}}));
}

std::uint64_t fingerprint_of(const StageSubmitted& event, Instant t = {},
                             EventId cause = EventId::none) {
    EventStream events;
    events.set_now(t);
    events.set_cause(cause);
    events.emit(event);
    // Enough to push the event out of the buffer.
    events.set_now(Instant{1s});
    events.set_cause(EventId::none);
    for (int i = 0; i < 1000; ++i) events.emit(EpochRaised{i});
    return events.fingerprint();
}

TEST_CASE("time, cause and every field enter the fingerprint") {
    StageSubmitted other_attempt = submission();
    ++other_attempt.attempt;
    StageSubmitted other_list = submission();
    other_list.partitions.push_back(4);
    CHECK(fingerprint_of(submission()) == fingerprint_of(submission()));
    const std::set<std::uint64_t> distinct{
        fingerprint_of(submission()), fingerprint_of(other_attempt), fingerprint_of(other_list),
        fingerprint_of(submission(), Instant{1us}), fingerprint_of(submission(), {}, EventId{0})};
    CHECK(distinct.size() == 5);
}

struct EpochWatcher : ObserverOf<EpochWatcher> {
    std::vector<EventId> seen;
    void on(const Record& record, const EpochRaised&) { seen.push_back(record.id); }
};

TEST_CASE("an observer sees the types that it handles, numbered among all events") {
    EventStream events;
    EpochWatcher watcher;
    events.subscribe(watcher);
    events.emit(submission());
    events.emit(EpochRaised{1});
    CHECK(watcher.interests() == event_types<EpochRaised>());
    CHECK(watcher.seen == std::vector{EventId{1}});
}

}  // namespace
}  // namespace stagesim
