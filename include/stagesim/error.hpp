#pragma once

#include <stdexcept>

namespace stagesim {

/// Bad input, or output that could not be written. The message names file, place and cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A broken assertion: a fault in stagesim itself.
class Bug : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

}  // namespace stagesim
