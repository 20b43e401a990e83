#pragma once

#include <vector>

#include "stagesim/view.hpp"
#include "view/report/aggregation.hpp"
#include "view/report/columns.hpp"
#include "view/run/critical_path.hpp"
#include "view/run/message_log.hpp"

// The tables of a report, as page/run.js lists them.
namespace stagesim::view {

PackedTable pack_stages(const Scenario& scenario);
PackedTable pack_attempts(const Timeline& timeline);
PackedTable pack_executors(const Timeline& timeline);
PackedTable pack_legs(const Timeline& timeline, const CriticalPath& path);
PackedTable pack_tasks(const Timeline& timeline, const std::vector<TaskSpan>& tasks,
                       const CriticalPath& path);
PackedTable pack_load(const std::vector<Load>& load);
PackedTable pack_shuffles(const DriverHistory& state, const std::vector<Step>& steps);
PackedTable pack_facts(const std::vector<CountedFact>& facts, const std::vector<Step>& steps);
PackedTable pack_messages(const std::vector<MessageSpan>& messages);

}  // namespace stagesim::view
