#include "cluster/simulated.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "stagesim/document.hpp"

namespace stagesim::test {
namespace {

struct Collector : Observer {
    std::vector<Record> records;
    void observe(const Record& record) override { records.push_back(record); }
};

FieldValue parse_value(const std::string& text) {
    if (text == "true" || text == "false") return text == "true";
    if (std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; })) {
        return std::int64_t{std::stoll(text)};
    }
    if (text.front() != '[') return text;
    std::vector<std::int64_t> numbers;
    std::istringstream items(text.substr(1));
    for (std::string item; std::getline(items, item, ',');) numbers.push_back(std::stoll(item));
    return numbers;
}

EventPattern parse_query(std::string_view query) {
    EventPattern pattern;
    std::istringstream words{std::string(query)};
    words >> pattern.event;
    for (std::string word; words >> word;) {
        const std::size_t equals = word.find('=');
        pattern.fields[word.substr(0, equals)] = parse_value(word.substr(equals + 1));
    }
    return pattern;
}

Scenario scenario_of(std::string_view members, const std::vector<std::string>& settings) {
    ScenarioDocument document(fmt::format("{{{}}}", members), "test");
    document.set("cluster.offer_order", "by_id");
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        document.set(setting.substr(0, equals), setting.substr(equals + 1));
    }
    return document.resolve();
}

}  // namespace

Simulated::Simulated(const Scenario& scenario) : stages_(stage_names(scenario)) {
    Collector collector;
    result_ = Simulator(scenario).run({.check_invariants = true, .observers = {&collector}});
    records_ = std::move(collector.records);
    for (const Violation& violation : result_.violations) {
        FAIL(violation.rule << ": " << violation.detail);
    }
}

Simulated::Simulated(std::string_view members, const std::vector<std::string>& settings)
    : Simulated(scenario_of(members, settings)) {}

std::vector<const Record*> Simulated::all(std::string_view query) const {
    const EventMatcher matcher(parse_query(query), stages_);
    std::vector<const Record*> found;
    for (const Record& record : records_) {
        if (matcher.matches(record.event)) found.push_back(&record);
    }
    return found;
}

const Record& Simulated::first(std::string_view query) const {
    const std::vector<const Record*> found = all(query);
    if (found.empty()) FAIL("no event matches " << query);
    return *found.front();
}

bool Simulated::in_order(const std::vector<std::string>& queries) const {
    EventId last = EventId::none;
    for (const std::string& query : queries) {
        const std::vector<const Record*> found = all(query);
        const auto next = std::ranges::upper_bound(found, last, {}, &Record::id);
        if (next == found.end()) {
            UNSCOPED_INFO("nothing matches " << query << " after event " << number(last));
            return false;
        }
        last = (*next)->id;
    }
    return true;
}

std::string Simulated::attempts() const {
    std::string text;
    for (const StageSubmitted& submitted : events<StageSubmitted>("stage_submitted")) {
        text += fmt::format("{}{}.{}", text.empty() ? "" : " ", stages_[index_of(submitted.stage)],
                            submitted.attempt);
    }
    return text;
}

std::string map_reduce(int maps, int reducers, std::string_view map, std::string_view reduce) {
    return fmt::format(R"("stages": [{{"name": "map", "partitions": {}, {}}},
        {{"name": "reduce", "partitions": {}, "parents": ["map"], {}}}],)",
                       maps, map, reducers, reduce);
}

bool just_after(Duration actual, Duration low) {
    UNSCOPED_INFO(actual.count() << " us against " << low.count());
    return actual >= low && actual <= low + 20ms;
}

}  // namespace stagesim::test
