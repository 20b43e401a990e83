#pragma once

#include "command.hpp"
#include "stagesim/comparison.hpp"

// The options that verify and diff share.
namespace stagesim::cli {

inline constexpr Option events_option{
    .name = "events",
    .value = "GLOBS",
    .help = "Compare only events with these names, such as 'stage_*,job_ended'",
    .repeats = true};

inline constexpr Option ignore_times_option{.name = "ignore-times",
                                            .help = "Compare what happens, but not when"};

inline CompareOptions compare_options(const Arguments& arguments) {
    return {.events = arguments.list(events_option.name),
            .ignore_times = arguments.has(ignore_times_option.name)};
}

}  // namespace stagesim::cli
