#include "driver/speculation.hpp"

#include <algorithm>

namespace stagesim::scheduler {

void Speculation::task_launched(TaskId task, std::int32_t running_tasks) {
    if (std::ssize(launches_) > 2 * std::int64_t{running_tasks}) {
        std::erase_if(launches_, [this](const Launch& launch) {
            return context_.tasks[launch.task].state == TaskInfo::State::ended;
        });
    }
    launches_.push_back({task, context_.now()});
}

void Speculation::task_succeeded(TaskId task) {
    const auto launch = std::ranges::lower_bound(launches_, task, {}, &Launch::task);
    STAGESIM_ASSERT(launch != launches_.end() && launch->task == task);
    durations_.add(context_.now() - launch->time);
}

std::vector<std::int32_t> Speculation::mark_stragglers() {
    std::vector<std::int32_t> stragglers;
    const std::optional<Threshold> limit = threshold();
    if (!limit) return stragglers;
    for (const Launch& launch : launches_) {
        const bool overdue = context_.now() - launch.time >= limit->runtime;
        if (!overdue && !limit->decommission) break;
        if (!is_candidate(launch.task) || !(overdue || outlasts_executor(launch))) continue;
        const std::int32_t index = context_.tasks[launch.task].index;
        set_marked(index, true);
        pending_.push(index, tasks_.places(index));
        stragglers.push_back(index);
    }
    return stragglers;
}

std::optional<Millis> Speculation::next_straggler() const {
    const std::optional<Threshold> limit = threshold();
    if (!limit) return std::nullopt;
    std::optional<Millis> first;
    for (const Launch& launch : launches_) {
        if (!is_candidate(launch.task)) continue;
        if (!first) first = launch.time + limit->runtime;
        if (!limit->decommission) break;
        if (outlasts_executor(launch)) return context_.now();
    }
    return first;
}

std::optional<Speculation::Threshold> Speculation::threshold() const {
    const Settings& settings = context_.settings;
    const SpeculationSettings& speculation = settings.speculation;
    const std::optional<Duration>& fixed_limit = speculation.task_duration_threshold;
    if (tasks_.size() == 1 && !fixed_limit) return std::nullopt;

    // A task must run longer than the limit, which on Spark's clock is a millisecond longer.
    constexpr Millis tick{1};
    const auto quorum = static_cast<std::size_t>(speculation.quantile * tasks_.size());
    if (durations_.size() >= std::max<std::size_t>(quorum, 1)) {
        const std::chrono::duration<double, std::milli> never = 2 * max_duration;
        const auto multiple = std::chrono::duration_cast<Millis>(
            std::min(speculation.multiplier * durations_.median(), never));
        return Threshold{
            std::max(multiple, in_millis(speculation.min_task_runtime)) + tick,
            settings.decommission.kill_interval && context_.decommissioning.under_way()};
    }
    const std::int32_t slots =
        settings.executor_cores ? *settings.executor_cores / settings.task_cpus : 1;
    if (fixed_limit && tasks_.size() <= slots) return Threshold{in_millis(*fixed_limit) + tick};
    return std::nullopt;
}

bool Speculation::is_candidate(TaskId task) const {
    const TaskInfo& info = context_.tasks[task];
    if (!info.is_running()) return false;
    const TaskSet::Progress& progress = tasks_[info.index];
    return !progress.successful && progress.copies == 1 && !progress.speculatable;
}

bool Speculation::outlasts_executor(const Launch& launch) const {
    const auto* notice = context_.decommissioning.find(context_.tasks[launch.task].executor);
    const std::optional<Duration>& grace = context_.settings.decommission.kill_interval;
    return notice != nullptr && grace &&
           notice->time + in_millis(*grace) < launch.time + durations_.median();
}

bool Speculation::ran_on(HostId host, std::int32_t index) const {
    for (TaskId task = tasks_[index].last_attempt; task != TaskId::none;
         task = context_.tasks[task].previous_attempt) {
        if (context_.executors[context_.tasks[task].executor].host == host) return true;
    }
    return false;
}

void Speculation::set_marked(std::int32_t index, bool marked) {
    marked_ += int{marked} - int{tasks_[index].speculatable};
    tasks_.update(index, [marked](TaskSet::Progress& task) { task.speculatable = marked; });
}

}  // namespace stagesim::scheduler
