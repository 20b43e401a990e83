#pragma once

#include "scenario/key_error.hpp"

namespace stagesim {

/// What a key of a scenario holds, as far as editing it by its path needs to know.
enum class KeyShape : std::uint8_t {
    text,  ///< A string, even if it looks like a number.
    list,
    object,
    other,  ///< A number, a choice of shapes, or an unknown key.
};

KeyShape shape_at(const KeyPath& path);

}  // namespace stagesim
