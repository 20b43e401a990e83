#pragma once

#include <string>
#include <vector>

#include "stagesim/summary.hpp"

namespace stagesim {

/// One event in plain words, without its time. Stage names are as given: pass it through
/// printable() on the way to a terminal.
std::string describe(const Event& event, const StageNames& stages);

/// Why a job or a stage fails for this reason, with the setting that sets the limit.
std::string describe(Reason reason);

/// Why an executor is gone, as a clause: "its process crashed".
std::string describe(LossReason reason);

/// "0-3, 7", cut short if it is long.
std::string describe_partitions(const std::vector<std::int32_t>& partitions);

}  // namespace stagesim
