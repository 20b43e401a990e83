#pragma once

#include <string>
#include <string_view>

namespace stagesim {

/// Breaks valid one-line JSON, spaced as in `{"a": [1, 2]}`, into lines of about 100 columns. The
/// objects in a list get a line each, and other lists are wrapped.
std::string lay_out(std::string_view json);

}  // namespace stagesim
