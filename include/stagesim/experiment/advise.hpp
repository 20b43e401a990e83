#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stagesim/experiment/execution.hpp"
#include "stagesim/experiment/sweep_result.hpp"
#include "stagesim/scenario.hpp"

namespace stagesim {

struct Change {
    double value = 0;
    bool beyond_noise = false;
};

/// One set of runs against another, seed by seed.
struct Comparison {
    Change success;   ///< In the share of runs that succeed, in time if there is a deadline.
    Change duration;  ///< Relative, in the mean over the seeds that succeed in both.
    Change cost;      ///< Relative, per success: in money given a price, else in core-hours.
};

enum class Verdict : std::int8_t {
    none = -1,
    helps,
    no_better_than_one,  ///< A pair that helps, but no more than the better of its two.
    within_noise,
    changes_nothing,  ///< Every run had the same events as without it.
    harms
};
template <>
inline constexpr auto names_of<Verdict> = std::to_array<std::string_view>(
    {"helps", "no_better_than_one", "within_noise", "changes_nothing", "harms"});

/// One remedy or two, tried on the scenario.
struct Trial {
    std::vector<std::string> remedies;
    Conf conf;                         ///< The settings that it changes.
    std::vector<std::string> caveats;  ///< What it needs or risks on a real cluster.
    PointResult result;
    Comparison change;  ///< From the scenario as it is.
    Verdict verdict = Verdict::none;
};

struct UntriedRemedy {
    std::string name;
    std::string obstacle;  ///< Why it cannot apply. Empty if it is already on.
};

struct Advice {
    std::optional<Duration> deadline;
    PointResult baseline;
    std::vector<Trial> trials;  ///< Best first.
    std::vector<UntriedRemedy> untried;

    /// Null if nothing helps.
    [[nodiscard]] const Trial* recommended() const {
        return !trials.empty() && trials[0].verdict == Verdict::helps ? trials.data() : nullptr;
    }
};

inline constexpr std::int64_t max_advise_runs = 100'000;

struct AdviseOptions {
    std::optional<std::int64_t> runs;  ///< For each trial. Default: 1,000, fewer for a big job.
    std::optional<Duration> deadline;
    Execution execution;
};

/// Tries the usual remedies on the same seeds, alone and the best in pairs.
Advice advise(const Scenario& scenario, const AdviseOptions& options = {});

std::string to_text(const Advice& advice);
std::string to_json(const Advice& advice);

}  // namespace stagesim
