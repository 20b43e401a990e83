#pragma once

#include <optional>

#include "conform/json.hpp"
#include "conform/transcript.hpp"
#include "stagesim/events.hpp"

namespace stagesim::conform {

/// The event as a transcript would have it. Unset for one that transcripts do not record.
std::optional<Json> decision_for(const Event& event, const Transcript& transcript);

}  // namespace stagesim::conform
