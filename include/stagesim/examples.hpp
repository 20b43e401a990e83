#pragma once

#include <span>
#include <string_view>

namespace stagesim {

struct Example {
    std::string_view name;
    std::string_view json;
};

/// The project's example scenarios, by name. They are built in, so they need no installed files.
std::span<const Example> examples();

}  // namespace stagesim
