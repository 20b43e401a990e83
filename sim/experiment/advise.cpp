#include "stagesim/experiment/advise.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "experiment/comparison.hpp"
#include "experiment/parallel.hpp"
#include "experiment/remedies.hpp"
#include "experiment/tally.hpp"

namespace stagesim {
namespace {

/// This many of the best remedies are each paired with every other.
constexpr std::size_t leaders = 2;

struct Measured {
    Trial trial;
    std::vector<Sample> samples;
    std::uint64_t digest = 0;
};

bool beats(const Measured& one, const Measured& other) {
    return verdict_of(compare(other.samples, one.samples)) == Verdict::helps;
}

/// Lower is better. Noise only breaks ties.
auto rank_of(const Measured& measured) {
    const auto sure = [](const Change& change) { return change.beyond_noise ? change.value : 0; };
    const Comparison& change = measured.trial.change;
    return std::tuple(measured.trial.verdict, -sure(change.success), sure(change.duration),
                      sure(change.cost), -change.success.value, change.duration.value);
}

class Adviser {
public:
    Adviser(const Scenario& scenario, const AdviseOptions& options)
        : scenario_(scenario),
          options_(options),
          runs_(options.runs.value_or(affordable_runs(scenario, 1'000'000, 30, 1000))) {
        check_runs(runs_, max_advise_runs);
    }

    Advice run() && {
        validate(scenario_);
        Advice advice{.deadline = options_.deadline};
        std::vector<Trial> singles;
        for (const Remedy& remedy : remedies_for(scenario_)) {
            if (remedy.is_open()) {
                singles.push_back(extended({}, remedy));
            } else {
                advice.untried.push_back({remedy.name, remedy.obstacle});
            }
        }
        planned_ = runs_ * (1 + std::ssize(singles) * (1 + std::int64_t{leaders}));
        baseline_ = measure({});
        for (Trial& single : singles) try_out(std::move(single));
        rank();

        std::vector<Trial> pairs = choose_pairs();
        planned_ = done_ + runs_ * std::ssize(pairs);
        for (Trial& pair : pairs) try_out(std::move(pair));
        rank();

        advice.baseline = baseline_.trial.result;
        for (Measured& measured : tried_) advice.trials.push_back(std::move(measured.trial));
        return advice;
    }

private:
    static Trial extended(const Trial& from, const Remedy& remedy) {
        Trial trial{.remedies = from.remedies, .conf = from.conf, .caveats = from.caveats};
        trial.remedies.push_back(remedy.name);
        for (const auto& [key, value] : remedy.conf) trial.conf[key] = value;
        if (!remedy.caveat.empty()) trial.caveats.push_back(remedy.caveat);
        return trial;
    }

    Measured measure(Trial trial) {
        const Simulator simulator(with_conf(scenario_, trial.conf));
        Measured measured{.trial = std::move(trial)};
        PointTally tally(options_.deadline);
        map_in_order(
            runs_, options_.execution,
            [&](std::int64_t run) { return run_row(simulator, scenario_.seed + run); },
            [&](std::int64_t, const RunRow& row) {
                tally.add(row);
                measured.samples.push_back({.succeeded = row.outcome == Outcome::succeeded,
                                            .in_time = row.succeeded_within(options_.deadline),
                                            .duration = row.duration,
                                            .cost = row.cost.value_or(row.core_hours)});
                ++done_;
                return true;
            },
            [&] { report_progress(options_.execution, done_, planned_); });
        measured.trial.result = tally.result();
        measured.digest = tally.digest();
        return measured;
    }

    void try_out(Trial planned) {
        Measured measured = measure(std::move(planned));
        Trial& trial = measured.trial;
        trial.change = compare(baseline_.samples, measured.samples);
        trial.verdict = measured.digest == baseline_.digest ? Verdict::changes_nothing
                                                            : verdict_of(trial.change);
        const auto better_part = std::ranges::find_if(tried_, [&](const Measured& part) {
            return part.trial.verdict == Verdict::helps && part.trial.remedies.size() == 1 &&
                   std::ranges::count(trial.remedies, part.trial.remedies[0]) > 0;
        });
        if (trial.verdict == Verdict::helps && better_part != tried_.end() &&
            !beats(measured, *better_part)) {
            trial.verdict = Verdict::no_better_than_one;
        }
        tried_.push_back(std::move(measured));
    }

    /// A second remedy need not help alone: a job can be up against two limits at once, and some
    /// remedies apply only on top of another.
    [[nodiscard]] std::vector<Trial> choose_pairs() const {
        const std::vector<Remedy> alone = remedies_for(scenario_);
        std::vector<Trial> pairs;
        std::size_t led = 0;
        for (const Measured& first : tried_) {
            const bool leads = first.trial.verdict != Verdict::changes_nothing && led++ < leaders;
            const std::vector<Remedy> on_top = remedies_for(with_conf(scenario_, first.trial.conf));
            for (std::size_t i = 0; i < on_top.size(); ++i) {
                if (!on_top[i].is_open() || on_top[i].name == first.trial.remedies[0]) continue;
                if (!leads && alone[i].is_open()) continue;
                Trial pair = extended(first.trial, on_top[i]);
                if (pair.conf != alone[i].conf &&
                    std::ranges::count(pairs, pair.conf, &Trial::conf) == 0) {
                    pairs.push_back(std::move(pair));
                }
            }
        }
        return pairs;
    }

    void rank() {
        std::ranges::stable_sort(tried_, {}, rank_of);
        // A lead of a few successes may be luck, where another trial is surely faster or cheaper.
        for (auto next = tried_.begin(); next != tried_.end(); ++next) {
            if (next->trial.verdict == Verdict::helps && beats(*next, tried_.front())) {
                std::rotate(tried_.begin(), next, next + 1);
            }
        }
    }

    const Scenario& scenario_;
    const AdviseOptions& options_;
    const std::int64_t runs_;
    std::int64_t planned_ = 0;
    std::int64_t done_ = 0;
    Measured baseline_;
    std::vector<Measured> tried_;
};

}  // namespace

Advice advise(const Scenario& scenario, const AdviseOptions& options) {
    return Adviser(scenario, options).run();
}

}  // namespace stagesim
