#include "eventlog/infer/warm_up.hpp"

#include <algorithm>
#include <cmath>

#include "eventlog/infer/statistics.hpp"

namespace stagesim::eventlog {
namespace {

using Tasks = std::vector<const LoggedTask*>;

/// A stage's tasks that were launched on an executor before any of them ended there.
struct FirstWave {
    NodeId node = NodeId::none;
    Millis launched = 0;
    Millis first_end = INT64_MAX;
    Tasks measured;
    Millis warm_at = 0;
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

Millis overhead(const LoggedTask& task) {
    return std::max(0, task.work - task.run_time);
}

Millis computing(const LoggedTask& task) {
    return std::max(0, task.run_time - task.fetch_wait);
}

Millis fetch_wait(const LoggedTask& task) {
    return task.fetch_wait;
}

std::optional<Millis> median_of(const Tasks& tasks, Millis (*measure)(const LoggedTask&)) {
    std::vector<Millis> values;
    values.reserve(tasks.size());
    for (const LoggedTask* task : tasks) values.push_back(measure(*task));
    return median(std::move(values));
}

/// How much longer first waves compute than later tasks, if that is over two standard errors.
Millis warm_up_in_run_time(const StageTasks& tasks) {
    Moments first, later, first_bytes, later_bytes;
    for (const LoggedTask* task : tasks.first) {
        first.add(computing(*task));
        first_bytes.add(task->bytes_read);
    }
    for (const LoggedTask* task : tasks.later) {
        later.add(computing(*task));
        later_bytes.add(task->bytes_read);
    }
    if (first.count() < 1 || later.count() < 2) return 0;
    // Spark SQL hands out the largest files first, and that is skew, not warm-up.
    const double more_data = std::max(1.0, (first_bytes.mean() + 1) / (later_bytes.mean() + 1));
    const double excess = first.mean() - later.mean() * more_data;
    const double variance =
        (first.squares() + later.squares()) / (first.count() + later.count() - 2);
    const double error = std::sqrt(variance * (1 / first.count() + 1 / later.count()));
    return excess > 2 * error ? static_cast<Millis>(excess) : 0;
}

/// What a stage's tasks are like on a warm executor.
class Baseline {
public:
    Baseline(const StageTasks& tasks, Millis usual_overhead)
        : overhead_(median_of(tasks.later, overhead).value_or(usual_overhead)),
          fetch_wait_(median_of(tasks.later, fetch_wait).value_or(INT32_MAX)),
          in_run_time_(warm_up_in_run_time(tasks)) {
        for (const LoggedTask* task : tasks.later)
            shortest_ = std::min(shortest_, computing(*task));
    }

    [[nodiscard]] Millis excess(const LoggedTask& task) const {
        return std::max<Millis>(0, overhead(task) - overhead_) +
               std::max<Millis>(0, fetch_wait(task) - fetch_wait_) +
               std::clamp<Millis>(computing(task) - shortest_, 0, in_run_time_);
    }

private:
    Millis overhead_;
    Millis fetch_wait_;
    Millis in_run_time_;
    Millis shortest_ = INT32_MAX;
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
Millis usual_overhead(const Placements& placements, const std::vector<Waves>& waves) {
    Tasks warm;
    for (std::size_t executor = 0; executor < waves.size(); ++executor) {
        for (const PlacedTask& placed : placements[executor]) {
            if (is_measured(*placed.task) && placed.task->launch >= waves[executor][0].first_end) {
                warm.push_back(placed.task);
            }
        }
    }
    return median_of(warm, overhead).value_or(0);
}

/// The mean of the moments that the wave's tasks suggest, of those launched before it.
Millis warm_moment(const FirstWave& wave, const Baseline& baseline) {
    Moments length;
    for (const LoggedTask* task : wave.measured) {
        const Millis late = task->launch - wave.launched;
        if (length.count() > 0 && late > length.whole_mean()) break;
        length.add(late + baseline.excess(*task));
    }
    return wave.launched + length.whole_mean();
}

/// An executor's first wave shows its own warm-up; those after it show their stages'.
WarmUps estimate(const History& history, const std::vector<Waves>& waves) {
    std::vector<std::vector<Millis>> samples(history.nodes.size());
    for (const Waves& of_executor : waves) {
        for (std::size_t i = 1; i < of_executor.size(); ++i) {
            const FirstWave& wave = of_executor[i];
            if (wave.measured.empty()) continue;
            const Millis began = std::max(wave.launched, of_executor.front().warm_at);
            samples[index_of(wave.node)].push_back(std::max<Millis>(0, wave.warm_at - began));
        }
    }
    WarmUps warm_ups;
    for (std::size_t node = 0; node < samples.size(); ++node) {
        const bool single = history.nodes[node].partitions == 1;
        warm_ups.of_node.push_back(single ? 0 : median(std::move(samples[node])).value_or(0));
    }
    for (const Waves& of_executor : waves) {
        std::optional<Millis>& own = warm_ups.of_executor.emplace_back();
        if (of_executor.empty() || of_executor.front().measured.empty()) continue;
        const FirstWave& wave = of_executor.front();
        // A lone task may not meet a cold executor again, so it keeps the cost. The first must.
        if (history.node(wave.node).partitions == 1 && wave.node != NodeId{0}) continue;
        own = std::max<Millis>(
            0, wave.warm_at - wave.launched - warm_ups.of_node[index_of(wave.node)]);
    }
    return warm_ups;
}

/// Follows the simulator's rule, so that a replay neither gains nor loses time.
void subtract(const std::vector<PlacedTask>& tasks, Millis own,
              const std::vector<Millis>& of_node) {
    std::map<NodeId, Millis> warm_at;
    for (const PlacedTask& placed : tasks) {
        LoggedTask& task = *placed.task;
        const Millis began = std::max(task.launch, tasks.front().task->launch + own);
        const Millis warm =
            warm_at.try_emplace(placed.node, began + of_node[index_of(placed.node)]).first->second;
        task.work -=
            static_cast<std::int32_t>(std::clamp<Millis>(warm - task.launch, 0, task.work));
    }
}

}  // namespace

WarmUps separate_warm_ups(const History& history, const Placements& placements) {
    std::vector<StageTasks> by_node(history.nodes.size());
    std::vector<Waves> waves;
    for (const auto& tasks : placements) waves.push_back(find_waves(tasks, by_node));

    const Millis usual = usual_overhead(placements, waves);
    std::vector<Baseline> baselines;
    baselines.reserve(by_node.size());
    for (const StageTasks& tasks : by_node) baselines.emplace_back(tasks, usual);
    for (Waves& of_executor : waves) {
        for (FirstWave& wave : of_executor) {
            wave.warm_at = warm_moment(wave, baselines[index_of(wave.node)]);
        }
    }

    WarmUps warm_ups = estimate(history, waves);
    for (std::size_t executor = 0; executor < placements.size(); ++executor) {
        subtract(placements[executor], warm_ups.of_executor[executor].value_or(0),
                 warm_ups.of_node);
    }
    return warm_ups;
}

}  // namespace stagesim::eventlog
