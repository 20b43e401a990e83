#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "stagesim/eventlog.hpp"

namespace stagesim::test {

struct LogStage {
    int id = 0;
    int tasks = 1;
    std::vector<int> parents;
    bool map = false;
    int rdd = -1;  ///< Its id, unless it stands for an earlier stage.
};

struct LogTask {
    int stage = 0;
    int index = 0;
    int launch = 0;
    int finish = 0;
    std::string executor = "0";
    std::string reason = "Success";
    int stage_attempt = 0;
    int overhead = 0;  ///< The part of its time that is not run time.
    int bytes = 1000;
    bool speculative = false;
    std::string blames;
};

/// Writes an event log by hand, with times in milliseconds from an arbitrary moment.
class LogBuilder {
public:
    std::vector<std::string> lines;

    explicit LogBuilder(const Conf& conf = {}, std::string_view version = "4.1.2") {
        add("LogStart", fmt::format(R"("Spark Version":"{}")", version));
        std::vector<std::string> entries;
        for (const auto& [key, value] : conf) {
            entries.push_back(fmt::format(R"("{}":"{}")", key, value));
        }
        add("EnvironmentUpdate",
            fmt::format(R"("Spark Properties":{{{}}})", fmt::join(entries, ",")));
        add("ApplicationStart", R"("App Name":"test","App ID":"app-1")");
    }

    void add(std::string_view event, std::string_view fields) {
        lines.push_back(fmt::format(R"({{"Event":"SparkListener{}",{}}})", event, fields));
    }

    void executor(std::string_view id, int cores, int at = 0) {
        add("ExecutorAdded",
            fmt::format(R"("Timestamp":{0},"Executor ID":"{1}",)"
                        R"("Executor Info":{{"Host":"node{1}","Total Cores":{2}}})",
                        epoch + at, id, cores));
    }

    void remove(std::string_view id, int at,
                std::string_view reason = "Executor killed by driver.") {
        add("ExecutorRemoved",
            fmt::format(R"("Timestamp":{},"Executor ID":"{}","Removed Reason":"{}")", epoch + at,
                        id, reason));
    }

    void start_job(int id, int at, const std::vector<LogStage>& stages,
                   std::string_view pool = "") {
        std::vector<std::string> infos;
        for (const LogStage& stage : stages) {
            stages_[stage.id] = stage;
            infos.push_back(info(stage.id, 0, stage.tasks, ""));
        }
        add("JobStart", fmt::format(R"("Job ID":{},"Submission Time":{},"Stage Infos":[{}],)"
                                    R"("Properties":{{"spark.scheduler.pool":"{}"}})",
                                    id, epoch + at, fmt::join(infos, ","), pool));
    }

    void end_job(int id, int at, std::string_view result = "JobSucceeded") {
        add("JobEnd",
            fmt::format(R"("Job ID":{},"Completion Time":{},"Job Result":{{"Result":"{}"}})", id,
                        epoch + at, result));
    }

    /// A stage attempt with its tasks. It is submitted at `at`, and runs `count` partitions or all.
    void attempt(int at, const std::vector<LogTask>& tasks, int count = 0, bool fails = false) {
        const int stage = tasks.front().stage;
        const int number = tasks.front().stage_attempt;
        if (count == 0) count = stages_.at(stage).tasks;
        std::string times = fmt::format(R"(,"Submission Time":{})", epoch + at);
        add("StageSubmitted", R"("Stage Info":)" + info(stage, number, count, times));
        for (const LogTask& one : tasks) task(one);
        const int end = std::ranges::max(tasks, {}, &LogTask::finish).finish;
        times += fmt::format(R"(,"Completion Time":{}{})", epoch + end,
                             fails ? R"(,"Failure Reason":"failed")" : "");
        add("StageCompleted", R"("Stage Info":)" + info(stage, number, count, times));
    }

    /// A job of one stage of one task, both numbered as it is.
    void small_job(int id, int from, int to, std::string_view pool = "") {
        start_job(id, from, {{.id = id}}, pool);
        attempt(from, {{.stage = id, .launch = from, .finish = to}});
        end_job(id, to);
    }

    void end() { add("ApplicationEnd", fmt::format(R"("Timestamp":{})", epoch + 1'000'000)); }

    [[nodiscard]] std::string text() const { return fmt::format("{}\n", fmt::join(lines, "\n")); }

private:
    static constexpr std::int64_t epoch = 1'700'000'000'000;

    [[nodiscard]] std::string info(int id, int attempt, int count, std::string_view more) const {
        const LogStage& stage = stages_.at(id);
        return fmt::format(R"({{"Stage ID":{},"Stage Attempt ID":{},"Number of Tasks":{},)"
                           R"("RDD Info":[{{"RDD ID":{}}}],"Parent IDs":[{}]{}}})",
                           id, attempt, count, stage.rdd < 0 ? id : stage.rdd,
                           fmt::join(stage.parents, ","), more);
    }

    void task(const LogTask& task) {
        const std::string head = fmt::format(
            R"("Stage ID":{},"Stage Attempt ID":{},"Task Info":{{"Task ID":{},"Index":{},)"
            R"("Launch Time":{},"Executor ID":"{}","Speculative":{},"Locality":"{}")",
            task.stage, task.stage_attempt, next_task_++, task.index, epoch + task.launch,
            task.executor, task.speculative,
            stages_.at(task.stage).parents.empty() ? "PROCESS_LOCAL" : "NODE_LOCAL");
        add("TaskStart", head + "}");
        const std::string source =
            task.blames.empty()
                ? ""
                : fmt::format(R"(,"Block Manager Address":{{"Executor ID":"{}"}})", task.blames);
        add("TaskEnd",
            fmt::format(
                R"({},"Finish Time":{}}},"Task Type":"{}","Task End Reason":{{"Reason":"{}"{}}},)"
                R"("Task Metrics":{{"Executor Run Time":{},)"
                R"("Shuffle Write Metrics":{{"Shuffle Bytes Written":{}}}}})",
                head, epoch + task.finish,
                stages_.at(task.stage).map ? "ShuffleMapTask" : "ResultTask", task.reason, source,
                task.finish - task.launch - task.overhead, task.bytes));
    }

    std::map<int, LogStage> stages_;
    int next_task_ = 0;
};

inline ImportedLog import_bytes(std::string_view bytes, const ImportOptions& options = {}) {
    return import_event_log(InputFile("log", bytes), options);
}

inline std::string notes_of(const ImportedLog& log) {
    std::string text;
    for (const ImportNote& note : log.notes) text += note.text + "\n";
    return text;
}

}  // namespace stagesim::test
