#include "scenario/settings.hpp"

#include <cstdint>
#include <string_view>

#include "scenario/properties.hpp"
#include "stagesim/error.hpp"

// A spark-defaults.conf.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stagesim;
    try {
        Conf conf;
        const std::string_view text(reinterpret_cast<const char*>(data), size);
        for (const Property& property : parse_properties(text, "fuzz")) {
            conf[property.key] = property.value;
        }
        read_settings(conf);
    } catch (const Error&) {
    }
    return 0;
}
