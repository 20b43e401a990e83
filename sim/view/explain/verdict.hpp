#pragma once

#include <string>
#include <vector>

#include "stagesim/view.hpp"
#include "view/run/timeline.hpp"

namespace stagesim::view {

/// The scenario's name, or a word for one that has none.
std::string run_name(const Scenario& scenario);

/// "5 stages on 2 executors of 2 cores, seed 1".
std::string describe_setting(const Scenario& scenario, const Summary& summary);

/// A few sentences: how the run ended, what trouble cost, and how busy the cluster was.
std::string describe_verdict(const Summary& summary, const Timeline& timeline);

/// What led to the hang, the stop or the first failed job, earliest first. A long chain loses its
/// middle.
std::vector<Remark> failure_causes(const Summary& summary, const StageNames& stages);

}  // namespace stagesim::view
