#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/context.hpp"
#include "kernel/callback.hpp"
#include "stagesim/document.hpp"
#include "support/catch.hpp"

namespace stagesim::test {

using namespace std::chrono_literals;

inline constexpr ExecutorId first{0};
inline constexpr ExecutorId second{1};
inline constexpr ExecutorId third{2};
inline constexpr NodeId map_stage{0};
inline constexpr NodeId reduce_stage{1};
inline constexpr std::int64_t mebibyte = 1 << 20;

/// A clock and a stream of events, on which a test sets up the parts that it is about. Messages
/// take 1 ms, links carry a mebibyte a second, and each of two maps writes one.
class Bench : Observer {
public:
    /// `members` adds to the scenario's JSON object.
    explicit Bench(std::string_view members = "", std::uint64_t seed = 1)
        : scenario(parse_scenario(R"({"network": {"bandwidth": 1048576}, "stages": [
              {"name": "map", "partitions": 2, "duration": "1s", "output_bytes": "1m"},
              {"name": "reduce", "partitions": 1, "duration": "1s", "parents": ["map"]}])" +
                                  (members.empty() ? "" : "," + std::string(members)) + "}")),
          model(scenario),
          run(model, seed, events) {
        events.subscribe(*this);
    }

    /// Rings every alarm up to that time.
    void run_until(Duration time) {
        arrived_ = false;
        run.clock.at<&Bench::arrive>(Instant{time}, this);
        while (!arrived_) run.clock.step(Clock::beyond_the_end);
    }

    [[nodiscard]] Duration now() const { return run.now().time_since_epoch(); }

    template <class Type>
    [[nodiscard]] std::vector<Type> all() const {
        std::vector<Type> found;
        for (const Record& record : records_) {
            if (const auto* event = std::get_if<Type>(&record.event)) found.push_back(*event);
        }
        return found;
    }

    template <class Type>
    [[nodiscard]] std::vector<Duration> times_of() const {
        std::vector<Duration> found;
        for (const Record& record : records_) {
            if (std::holds_alternative<Type>(record.event))
                found.push_back(record.t.time_since_epoch());
        }
        return found;
    }

    Scenario scenario;
    Model model;
    EventStream events;
    RunContext run;

private:
    void observe(const Record& record) override { records_.push_back(record); }
    void arrive() { arrived_ = true; }

    std::vector<Record> records_;
    bool arrived_ = false;
};

using Times = std::vector<Duration>;

/// Stands in for whoever a part calls back, and notes each call.
template <class Argument>
struct Calls {
    void note(Argument argument) { arguments.push_back(argument); }
    Callback<Argument> callback() { return Callback<Argument>::template to<&Calls::note>(*this); }

    std::vector<std::remove_cvref_t<Argument>> arguments;
};

}  // namespace stagesim::test
