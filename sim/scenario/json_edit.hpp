#pragma once

#include "scenario/json_text.hpp"

// Changes to a scenario's JSON. Whether the result is a scenario is for the reader to say.
namespace stagesim {

/// The path that "faults.spot.every" means in `root`. Throws Error for a list item that is absent.
KeyPath resolve_key(const Json& root, std::string_view key);

/// JSON, unless the key takes text or `text` is not JSON. `source` names it in errors.
Json value_for(const KeyPath& path, std::string_view text, std::string_view source);

/// Creates the objects on the way. Returns the path of the outermost value that it put in place.
KeyPath assign(Json& root, const KeyPath& path, Json value);

/// Does nothing if the path is absent.
void erase(Json& root, const KeyPath& path);

/// Null if the path is absent.
const Json* find(const Json& root, const KeyPath& path);

}  // namespace stagesim
