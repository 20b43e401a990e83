#include "view/json_text.hpp"

#include <nlohmann/json.hpp>

namespace stagesim::view {

std::string json_text(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_string(std::string_view text) {
    return json_text(Json(text));
}

}  // namespace stagesim::view
