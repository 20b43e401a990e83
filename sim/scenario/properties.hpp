#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stagesim {

struct Property {
    std::string key;
    std::string value;
    std::size_t line = 0;
};

/// A Java properties file, as Spark reads its spark-defaults.conf: values are trimmed. Throws
/// Error, naming `source`.
std::vector<Property> parse_properties(std::string_view text, std::string_view source);

}  // namespace stagesim
