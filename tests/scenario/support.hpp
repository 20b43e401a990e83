#pragma once

#include <string>

#include "stagesim/document.hpp"
#include "stagesim/error.hpp"
#include "support/catch.hpp"

namespace stagesim::test {

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(accepted)";
}

inline std::string refusal(const std::string& json) {
    return error_of([&] { parse_scenario(json, "s.json"); });
}

/// A scenario of two stages, "map" and "reduce", and `keys`.
inline std::string two_stages(const std::string& keys) {
    return R"({"stages": [{"name": "map", "partitions": 4},)"
           R"( {"name": "reduce", "partitions": 2, "parents": ["map"]}], )" +
           keys + "}";
}

struct BadInput {
    std::string text;
    std::string message;  ///< A part of it.
};

}  // namespace stagesim::test
