// Situations that have tripped up other tools that read event logs.

#include <algorithm>

#include "log_builder.hpp"
#include "stagesim/simulation.hpp"
#include "support/catch.hpp"

namespace stagesim::test {
namespace {

using namespace std::chrono_literals;

bool is_event(const std::string& line, const std::string& event) {
    return line.starts_with(R"({"Event":"SparkListener)" + event);
}

/// Three jobs of six tasks of 100 ms on two slots, 50 ms apart: one second in all.
LogBuilder three_jobs() {
    LogBuilder log;
    log.executor("0", 2);
    for (int job = 0; job < 3; ++job) {
        const int start = job * 350;
        log.start_job(job, start, {{.id = job, .tasks = 6}});
        std::vector<LogTask> tasks(6);
        for (int i = 0; i < 6; ++i)
            tasks[i] = {job, i, start + i / 2 * 100, start + i / 2 * 100 + 100};
        log.attempt(start, tasks);
        log.end_job(job, start + 300);
    }
    log.end();
    return log;
}

TEST_CASE("dropped events are filled in and counted") {
    const int unended_job = GENERATE(0, 1, 2);
    const int phase = GENERATE(0, 1, 2);
    LogBuilder log = three_jobs();
    int task_ends = 0;
    int job_ends = 0;
    std::erase_if(log.lines, [&](const std::string& line) {
        return (is_event(line, "TaskEnd") && task_ends++ % 3 == phase) ||
               (is_event(line, "JobEnd") && job_ends++ == unended_job);
    });
    const ImportedLog imported = import_bytes(log.text());
    CHECK(imported.scenario == import_bytes(three_jobs().text()).scenario);
    CHECK_THAT(notes_of(imported), contains("6 tasks with no success in the log"));
    CHECK_THAT(notes_of(imported), contains("1 job whose end is not in the log"));
}

TEST_CASE("a straggler whose end was dropped still holds up its stage") {
    LogBuilder log;
    log.executor("0", 2);
    log.start_job(0, 0, {{.id = 0, .tasks = 2}});
    log.attempt(0, {{0, 0, 0, 100}, {0, 1, 0, 5000}});
    log.lines.erase(log.lines.end() - 2);
    log.end_job(0, 5000);
    CHECK(import_bytes(log.text()).scenario.stages[0].duration ==
          Distribution(PerPartition{100ms, 5s}));
}

TEST_CASE("a job whose start was dropped is made from its stages") {
    LogBuilder log = three_jobs();
    int starts = 0;
    std::erase_if(log.lines,
                  [&](const auto& line) { return is_event(line, "JobStart") && ++starts == 2; });
    const ImportedLog imported = import_bytes(log.text());
    CHECK(imported.scenario == import_bytes(three_jobs().text()).scenario);
    CHECK_THAT(notes_of(imported), contains("1 job whose start is not in the log"));
}

TEST_CASE("whichever event is dropped, the log imports and replays") {
    const LogBuilder whole = three_jobs();
    for (std::size_t line = 0; line < whole.lines.size(); ++line) {
        LogBuilder log = whole;
        log.lines.erase(log.lines.begin() + static_cast<std::ptrdiff_t>(line));
        CAPTURE(whole.lines[line]);
        const Summary summary = Simulator(import_bytes(log.text()).scenario).run().summary;
        CHECK(summary.tasks.succeeded == 18);
        CHECK(summary.duration == 1s);
    }
}

TEST_CASE("jobs that overlap in the log overlap in the simulation") {
    const auto log = import_event_log("tests/eventlog/logs/what-if/fair-pools/2x2.zstd");
    const Summary summary = Simulator(log.scenario).run().summary;
    // Three threads each start a job within two seconds, and the first job runs for most of the
    // time.
    REQUIRE(summary.jobs.size() == 7);
    CHECK(summary.jobs[2].submitted < summary.jobs[0].ended);
    CHECK(summary.jobs[2].submitted < summary.jobs[1].ended);
}

TEST_CASE("unexpected content changes no job, stage or task, and is summed up once") {
    LogBuilder log = three_jobs();
    log.lines.insert(log.lines.begin() + 1, 2, R"({"Event":"com.example.Custom","Job ID":[]})");
    log.remove("77", 500);
    for (std::string& line : log.lines) {
        const std::size_t metrics = line.find(R"(,"Task Metrics")");
        if (metrics != std::string::npos) line = line.substr(0, metrics) + "}";
    }
    const ImportedLog imported = import_bytes(log.text());
    CHECK(imported.scenario == import_bytes(three_jobs().text()).scenario);
    CHECK(notes_of(imported) ==
          "18 tasks without metrics\n"
          "2 events of an unknown kind\n"
          "1 removal of an executor that was never added\n");
}

TEST_CASE("every cut of a task's end gives the events before it") {
    const int nth = GENERATE(1, 9);
    LogBuilder log = three_jobs();
    int seen = 0;
    const auto cut = std::ranges::find_if(
        log.lines, [&](const auto& line) { return is_event(line, "TaskEnd") && ++seen == nth; });
    const std::string line = *cut;
    log.lines.erase(cut, log.lines.end());
    const ImportedLog before = import_bytes(log.text());
    CHECK(before.recorded.tasks_succeeded == nth - 1);
    for (std::size_t size = 0; size < line.size(); ++size) {
        CAPTURE(size);
        const ImportedLog imported = import_bytes(log.text() + line.substr(0, size));
        REQUIRE(imported.scenario == before.scenario);
        REQUIRE_FALSE(imported.recorded.complete);
        REQUIRE(imported.notes.front().kind == ImportNote::Kind::incomplete);
    }
}

TEST_CASE("two attempts of a stage make one stage with all of its partitions") {
    LogBuilder log;
    log.executor("0", 10);
    log.start_job(0, 0, {{.id = 0, .tasks = 10}});
    std::vector<LogTask> first;
    std::vector<LogTask> second;
    PerPartition expected;
    for (int partition = 0; partition < 10; ++partition) {
        const int length = 100 + partition;
        expected.emplace_back(length * 1ms);
        if (partition % 3 != 0) {
            first.push_back({0, partition, 0, length});
        } else {
            first.push_back({0, partition, 0, 150, "0", "FetchFailed"});
            second.push_back({0, partition / 3, 400, 400 + length, "0", "Success", 1});
        }
    }
    log.attempt(0, first, 10, true);
    log.attempt(400, second, 4);
    log.end_job(0, 600);
    const Scenario scenario = import_bytes(log.text()).scenario;
    REQUIRE(scenario.stages.size() == 1);
    CHECK(scenario.stages[0].partitions == 10);
    CHECK(scenario.stages[0].duration == Distribution(expected));
}

}  // namespace
}  // namespace stagesim::test
