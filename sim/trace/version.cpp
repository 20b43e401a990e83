#include "stagesim/version.hpp"

namespace stagesim {

std::string_view version() {
    return STAGESIM_VERSION;
}

}  // namespace stagesim
