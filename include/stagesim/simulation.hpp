#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stagesim/progress.hpp"
#include "stagesim/requirement.hpp"
#include "stagesim/scenario.hpp"
#include "stagesim/summary.hpp"
#include "stagesim/terminal.hpp"

namespace stagesim {

/// A broken protocol rule. It is a value, so that a search can shrink the run that shows it.
struct Violation {
    std::string rule;
    std::string detail;
    EventId event = EventId::none;
};

struct RunOptions {
    std::optional<std::uint64_t> seed;  ///< In place of the scenario's.
    bool check_invariants = false;
    bool apply_expect = false;
    std::vector<Observer*> observers;
};

struct RunResult {
    Summary summary;
    std::uint64_t fingerprint = 0;
    std::vector<Violation> violations;
    std::vector<std::string> unmet_expectations;
    std::vector<RequirementCheck> requirements;  ///< For the caller to fill, and to_text() to show.
};

/// A run under way, for a caller that has other things to do meanwhile. How it is advanced changes
/// none of its events.
class Run {
public:
    Run(Run&& other) noexcept;
    Run& operator=(Run&& other) noexcept;
    ~Run();

    /// Takes up to that many steps; a million take some 50 ms. Returns whether there are more.
    bool advance(std::int64_t steps = 1);
    /// Ends it here with the outcome `stopped`, unless it is over.
    void cancel();
    [[nodiscard]] Progress progress() const;

    /// Takes the steps that are left.
    [[nodiscard]] RunResult finish() &&;

private:
    friend class Simulator;
    struct State;
    explicit Run(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

/// A scenario made ready to run any number of times, from any number of threads at once.
class Simulator {
public:
    /// Throws Error unless the scenario is valid.
    explicit Simulator(Scenario scenario);

    [[nodiscard]] const Scenario& scenario() const;
    [[nodiscard]] RunResult run(const RunOptions& options = {}) const;
    /// The observers see its first events at once, and must outlive it.
    [[nodiscard]] Run start(const RunOptions& options = {}) const;

private:
    friend class Run;
    struct Prepared;
    std::shared_ptr<const Prepared> prepared_;
};

/// What `stagesim run` prints, without and with `--json`. `scenario` is the one that ran.
std::string to_text(const RunResult& result, const Scenario& scenario, Palette palette = {});
std::string to_json(const RunResult& result, const Scenario& scenario);

/// 16 hexadecimal digits.
std::string format_fingerprint(std::uint64_t fingerprint);

/// The positions of the faults that are not random, and yet never fired.
std::vector<std::int32_t> unfired_faults(const Summary& summary, const Scenario& scenario);

}  // namespace stagesim
