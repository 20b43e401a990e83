#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stagesim/simulation.hpp"
#include "support/catch.hpp"

namespace stagesim::test {

using namespace std::chrono_literals;

/// One run with the invariants on, and questions about its events.
///
/// A query is an event's name and any of its fields: "task_ended stage=map outcome=success".
/// A list is written [0,2].
class Simulated {
public:
    explicit Simulated(const Scenario& scenario);
    /// The members of a scenario's JSON object. Offers go by id, so that placement is plain.
    explicit Simulated(std::string_view members, const std::vector<std::string>& settings = {});

    [[nodiscard]] const Summary& summary() const { return result_.summary; }
    [[nodiscard]] std::uint64_t fingerprint() const { return result_.fingerprint; }
    [[nodiscard]] bool succeeded() const { return summary().outcome == Outcome::succeeded; }
    [[nodiscard]] const std::vector<Record>& records() const { return records_; }

    [[nodiscard]] std::vector<const Record*> all(std::string_view query) const;
    [[nodiscard]] std::size_t count(std::string_view query) const { return all(query).size(); }
    /// Fails the test if there is none.
    [[nodiscard]] const Record& first(std::string_view query) const;
    [[nodiscard]] Duration time_of(std::string_view query) const {
        return first(query).t.time_since_epoch();
    }
    [[nodiscard]] bool in_order(const std::vector<std::string>& queries) const;
    /// Each stage attempt in the order of submission: "map.0 reduce.0 map.1".
    [[nodiscard]] std::string attempts() const;

    template <class Type>
    [[nodiscard]] std::vector<Type> events(std::string_view query) const {
        std::vector<Type> found;
        for (const Record* record : all(query)) found.push_back(std::get<Type>(record->event));
        return found;
    }

private:
    StageNames stages_;
    std::vector<Record> records_;
    RunResult result_;
};

/// `"stages": [...]` for map(maps) -> reduce(reducers), with more members for each.
std::string map_reduce(int maps, int reducers, std::string_view map = R"("duration": "1s")",
                       std::string_view reduce = R"("duration": "1s")");

/// Between `low` and `low` plus the few milliseconds that messages take.
bool just_after(Duration actual, Duration low);

}  // namespace stagesim::test
