#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The rules of `--require`. docs/cli.md lists what they can speak of.
namespace stagesim {

struct RunResult;
struct Scenario;

/// A bound on one figure of a run or of a sweep, such as "duration<2m" or "failed<1%".
struct Requirement {
    enum class Relation : std::uint8_t { at_most, at_least, other_than, below, above, equal };

    std::string text;
    std::string figure;
    Relation relation = Relation::equal;
    double bound = 0;  ///< Microseconds, a share from 0 to 1, an amount, or an Outcome's number.
};

/// Throws Error, naming the rule and the cause.
Requirement parse_requirement(std::string_view text);

struct RequirementCheck {
    std::string rule;
    bool met = false;
    std::string finding;  ///< The figure, its interval if it has one, and by how much it misses.
    bool operator==(const RequirementCheck&) const = default;
};

/// "require failed: duration<2m: it is 130s, 10s over".
std::string to_text(const RequirementCheck& check);

/// Holds one run of `scenario` to the rules. Throws Error for a rule that it cannot answer.
std::vector<RequirementCheck> check_requirements(const std::vector<Requirement>& rules,
                                                 const RunResult& result, const Scenario& scenario);
/// Throws that Error before the run.
void validate_for_one_run(const std::vector<Requirement>& rules, const Scenario& scenario);

}  // namespace stagesim
