#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

// In all text that these functions make, bytes that are not UTF-8 become U+FFFD.
namespace stagesim {

/// For what is read: an object is sorted by key, so a huge one is still quick to search.
using Json = nlohmann::json;
/// For what is written: an object keeps its members in the order given.
using OrderedJson = nlohmann::ordered_json;

/// In quotes, with JSON's escapes.
std::string json_string(std::string_view text);

/// With no spaces and no line end.
std::string json_line(const OrderedJson& value);

/// What `--json` prints: indented, and in ASCII so that a terminal obeys nothing in a name.
std::string json_document(const OrderedJson& value);

}  // namespace stagesim
