#pragma once

#include "eventlog/application.hpp"
#include "stagesim/eventlog.hpp"

namespace stagesim::eventlog {

/// Throws Error if the application has no job, or does not fit in a scenario.
ImportedLog infer_scenario(Application application, const ImportOptions& options);

}  // namespace stagesim::eventlog
