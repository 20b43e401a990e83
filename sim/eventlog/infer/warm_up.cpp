#include "eventlog/infer/warm_up.hpp"

#include <algorithm>

#include "eventlog/infer/statistics.hpp"

namespace stagesim::eventlog {
namespace {

using Tasks = std::vector<const LoggedTask*>;

/// A stage's tasks that were launched on an executor before any of them ended there.
struct FirstWave {
    NodeId node = NodeId::none;
    LogMillis launched = 0;
    LogMillis first_end = INT64_MAX;
    Tasks measured;
    LogMillis warm_at = 0;
};

/// An executor's first waves, in order of launch.
using Waves = std::vector<FirstWave>;

struct StageTasks {
    Tasks first;
    Tasks later;
};

bool is_measured(const LoggedTask& task) {
    return task.succeeded() && task.has_metrics;
}

LogMillis overhead(const LoggedTask& task) {
    return std::max(0, task.work - task.run_time);
}

LogMillis computing(const LoggedTask& task) {
    return std::max(0, task.run_time - task.fetch_wait);
}

LogMillis fetch_wait(const LoggedTask& task) {
    return task.fetch_wait;
}

std::int64_t bytes_read(const LoggedTask& task) {
    return task.bytes_read;
}

using Measure = std::int64_t (*)(const LoggedTask&);

std::vector<std::int64_t> values_of(const Tasks& tasks, Measure measure) {
    std::vector<std::int64_t> values;
    values.reserve(tasks.size());
    for (const LoggedTask* task : tasks) values.push_back(measure(*task));
    return values;
}

std::optional<std::int64_t> median_of(const Tasks& tasks, Measure measure) {
    return median(values_of(tasks, measure));
}

/// How much longer first waves compute than later tasks, if chance does not explain it.
LogMillis warm_up_in_run_time(const StageTasks& tasks) {
    if (!tends_to_exceed(values_of(tasks.first, computing), values_of(tasks.later, computing))) {
        return 0;
    }
    const auto typical = [](const Tasks& some, Measure measure) {
        return static_cast<double>(*median_of(some, measure));
    };
    // Spark SQL hands out the largest files first, and that is skew, not warm-up.
    const double more_data = std::max(
        1.0, (typical(tasks.first, bytes_read) + 1) / (typical(tasks.later, bytes_read) + 1));
    const double excess =
        typical(tasks.first, computing) - typical(tasks.later, computing) * more_data;
    return static_cast<LogMillis>(std::max(excess, 0.0));
}

/// What a stage's tasks are like on a warm executor.
class Baseline {
public:
    Baseline(const StageTasks& tasks, LogMillis usual_overhead)
        : overhead_(median_of(tasks.later, overhead).value_or(usual_overhead)),
          fetch_wait_(median_of(tasks.later, fetch_wait)),
          in_run_time_(warm_up_in_run_time(tasks)) {
        for (const LoggedTask* task : tasks.later)
            shortest_ = std::min(shortest_, computing(*task));
    }

    [[nodiscard]] LogMillis excess(const LoggedTask& task) const {
        // With nothing to compare, only a wait that even 100 Mbit/s cannot explain counts.
        constexpr std::int64_t bytes_per_millisecond = 12'500;
        const LogMillis usual_wait = fetch_wait_.value_or(task.bytes_read / bytes_per_millisecond);
        return std::max<LogMillis>(0, overhead(task) - overhead_) +
               std::max<LogMillis>(0, fetch_wait(task) - usual_wait) +
               std::clamp<LogMillis>(computing(task) - shortest_, 0, in_run_time_);
    }

private:
    LogMillis overhead_;
    std::optional<LogMillis> fetch_wait_;
    LogMillis in_run_time_;
    LogMillis shortest_ = INT32_MAX;
};

Waves find_waves(const std::vector<PlacedTask>& tasks, std::vector<StageTasks>& by_node) {
    Waves waves;
    std::map<NodeId, std::size_t> positions;
    for (const PlacedTask& placed : tasks) {
        const LoggedTask& task = *placed.task;
        const auto [entry, is_new] = positions.try_emplace(placed.node, waves.size());
        if (is_new) waves.push_back({.node = placed.node, .launched = task.launch});
        FirstWave& wave = waves[entry->second];
        const bool in_wave = task.launch < wave.first_end;
        if (in_wave) wave.first_end = std::min(wave.first_end, task.launch + task.work);
        if (!is_measured(task)) continue;
        StageTasks& stage = by_node[index_of(placed.node)];
        (in_wave ? stage.first : stage.later).push_back(&task);
        if (in_wave) wave.measured.push_back(&task);
    }
    return waves;
}

/// For stages of one wave, which have no later tasks to compare with.
LogMillis usual_overhead(const std::vector<StageTasks>& by_node) {
    Tasks later;
    for (const StageTasks& tasks : by_node) {
        later.insert(later.end(), tasks.later.begin(), tasks.later.end());
    }
    return median_of(later, overhead).value_or(0);
}

/// The mean of the moments that the wave's tasks suggest, of those launched before it. It
/// cannot be after one of them has finished.
LogMillis warm_moment(const FirstWave& wave, const Baseline& baseline) {
    Mean length;
    for (const LoggedTask* task : wave.measured) {
        const LogMillis late = task->launch - wave.launched;
        if (!length.empty() && late > length.value()) break;
        length.add(late + baseline.excess(*task));
    }
    return std::min(wave.launched + length.value(), wave.first_end);
}

/// An executor's first wave shows its own warm-up; those after it show their stages'.
WarmUps estimate(const History& history, const std::vector<Waves>& waves) {
    std::vector<std::vector<LogMillis>> samples(history.nodes.size());
    for (const Waves& of_executor : waves) {
        for (std::size_t i = 1; i < of_executor.size(); ++i) {
            const FirstWave& wave = of_executor[i];
            if (wave.measured.empty()) continue;
            const LogMillis began = std::max(wave.launched, of_executor.front().warm_at);
            samples[index_of(wave.node)].push_back(std::max<LogMillis>(0, wave.warm_at - began));
        }
    }
    WarmUps warm_ups;
    for (std::size_t node = 0; node < samples.size(); ++node) {
        const bool single = history.nodes[node].partitions == 1;
        warm_ups.of_node.push_back(single ? 0 : median(std::move(samples[node])).value_or(0));
    }
    for (const Waves& of_executor : waves) {
        std::optional<LogMillis>& own = warm_ups.of_executor.emplace_back();
        if (of_executor.empty() || of_executor.front().measured.empty()) continue;
        const FirstWave& wave = of_executor.front();
        // A lone task may not meet a cold executor again, so it keeps the cost. The first must.
        if (history.node(wave.node).partitions == 1 && wave.node != NodeId{0}) continue;
        own = std::max<LogMillis>(
            0, wave.warm_at - wave.launched - warm_ups.of_node[index_of(wave.node)]);
    }
    return warm_ups;
}

/// An executor whose first tasks all failed is taken to have been as cold as the others.
void complete(WarmUps& warm_ups, const std::vector<Waves>& waves) {
    std::vector<LogMillis> estimates;
    for (const auto& own : warm_ups.of_executor) {
        if (own) estimates.push_back(*own);
    }
    warm_ups.of_new_executor = median(std::move(estimates)).value_or(0);
    for (std::size_t executor = 0; executor < waves.size(); ++executor) {
        if (waves[executor].empty() || !waves[executor].front().measured.empty()) continue;
        const FirstWave& wave = waves[executor].front();
        warm_ups.of_executor[executor] =
            std::min(warm_ups.of_new_executor, wave.first_end - wave.launched);
    }
}

/// Follows the simulator's rule, so that a replay neither gains nor loses time.
void subtract(const std::vector<PlacedTask>& tasks, LogMillis own,
              const std::vector<LogMillis>& of_node) {
    std::map<NodeId, LogMillis> warm_at;
    for (const PlacedTask& placed : tasks) {
        LoggedTask& task = *placed.task;
        const LogMillis began = std::max(task.launch, tasks.front().task->launch + own);
        const LogMillis warm =
            warm_at.try_emplace(placed.node, began + of_node[index_of(placed.node)]).first->second;
        task.work -=
            static_cast<std::int32_t>(std::clamp<LogMillis>(warm - task.launch, 0, task.work));
    }
}

}  // namespace

WarmUps separate_warm_ups(const History& history, const Placements& placements) {
    std::vector<StageTasks> by_node(history.nodes.size());
    std::vector<Waves> waves;
    for (const auto& tasks : placements) waves.push_back(find_waves(tasks, by_node));

    const LogMillis usual = usual_overhead(by_node);
    std::vector<Baseline> baselines;
    baselines.reserve(by_node.size());
    for (const StageTasks& tasks : by_node) baselines.emplace_back(tasks, usual);
    for (Waves& of_executor : waves) {
        for (FirstWave& wave : of_executor) {
            wave.warm_at = warm_moment(wave, baselines[index_of(wave.node)]);
            // Once any stage runs on it, the executor is warm, whatever holds up its first.
            LogMillis& own = of_executor.front().warm_at;
            if (!wave.measured.empty()) own = std::min(own, wave.warm_at);
        }
    }

    WarmUps warm_ups = estimate(history, waves);
    complete(warm_ups, waves);
    for (std::size_t executor = 0; executor < placements.size(); ++executor) {
        subtract(placements[executor], warm_ups.of_executor[executor].value_or(0),
                 warm_ups.of_node);
    }
    return warm_ups;
}

}  // namespace stagesim::eventlog
