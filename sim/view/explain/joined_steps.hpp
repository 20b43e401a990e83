#pragma once

#include <string>
#include <vector>

#include "stagesim/events.hpp"

// Events of one instant that differ only in their task or executor are told in one step.
namespace stagesim::view {

bool can_join(const std::vector<Record>& joined, const Record& next);

/// Two or more records, each of which could join those before it.
std::string describe_joined(const std::vector<Record>& joined, const StageNames& stages);

}  // namespace stagesim::view
