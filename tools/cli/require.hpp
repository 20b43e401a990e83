#pragma once

#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "stagesim/requirement.hpp"

// --require, which turns a command into a gate.
namespace stagesim::cli {

inline constexpr Option require_option{
    .name = "require",
    .value = "RULE",
    .help =
        "Exit with 1 unless this holds: 'outcome=succeeded', 'duration<2m', 'cost<3', and of "
        "many runs 'failed<1%' or 'p95<45m'",
    .repeats = true};

std::vector<Requirement> requirements_of(const Arguments& arguments);

/// Whether all are met. The result, which shows them, went to `shown_on`; unless a person is
/// reading that, the misses are repeated on standard error, for a CI job's log.
bool pass_gate(const std::vector<RequirementCheck>& checks, Stream shown_on);

}  // namespace stagesim::cli
