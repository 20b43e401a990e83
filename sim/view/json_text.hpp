#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace stagesim::view {

using Json = nlohmann::ordered_json;

/// On one line, unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value, int indent = -1);

/// With its quotes, for JSON that is too long to be built as a value first.
std::string json_string(std::string_view text);

}  // namespace stagesim::view
