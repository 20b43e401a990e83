#pragma once

#include <optional>
#include <string>

#include <fmt/core.h>

#include "trace/invariants/ledger.hpp"

// A rule is a class with a `name`, and an `on(event, ledger)` for each event that it looks at.
// That returns a Finding, or nothing if it only keeps books. The ledger is as before the event.
namespace stagesim::invariants {

/// How the event breaks the rule, if it does.
using Finding = std::optional<std::string>;

template <class... Values>
[[gnu::cold, gnu::noinline]] Finding broken(fmt::format_string<Values...> text,
                                            Values&&... values) {
    return fmt::format(text, std::forward<Values>(values)...);
}

}  // namespace stagesim::invariants
