#pragma once

#include <string>
#include <string_view>

#include "io/json.hpp"

namespace stagesim::view {

// Made at build time from the files in ../page.
extern const std::string_view report_page;
extern const std::string_view sweep_page;

/// The page with `data` in its empty data element.
std::string fill_page(std::string_view page, const OrderedJson& data);

}  // namespace stagesim::view
