#pragma once

#include <string>
#include <string_view>

#include "io/json.hpp"
#include "scenario/key_error.hpp"

namespace stagesim {

/// Without its byte order mark. Throws Error, naming `source`, if it is UTF-16 or binary.
std::string_view as_text_file(std::string_view text, std::string_view source);

/// JSON with comments. Throws Error, with `source`, line and column, for bad syntax, a duplicate
/// key, or more nesting or values than the limits allow.
Json parse_json(std::string_view text, std::string_view source);

struct JsonPlace {
    std::size_t steps = 0;        ///< How much of the path the text has.
    std::string line_and_column;  ///< "3:14"
};

/// Finds a key by parsing again, so that values need not carry their places.
JsonPlace locate(std::string_view text, const KeyPath& path);

}  // namespace stagesim
