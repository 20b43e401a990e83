#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

/// A scenario made ready to run any number of times, from any number of threads at once.
class Simulator {
public:
    /// Throws Error unless the scenario is valid.
    explicit Simulator(Scenario scenario);

    [[nodiscard]] const Scenario& scenario() const;
    [[nodiscard]] RunResult run(const RunOptions& options = {}) const;

private:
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
