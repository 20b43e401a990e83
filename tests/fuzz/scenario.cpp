#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "stagesim/document.hpp"
#include "stagesim/error.hpp"

// A scenario, then perhaps a zero byte and a --set option's KEY=VALUE.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stagesim;
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const std::size_t split = input.find('\0');
    Scenario scenario;
    try {
        ScenarioDocument document(input.substr(0, split), "fuzz");
        if (split != std::string_view::npos) {
            const std::string_view option = input.substr(split + 1);
            const std::size_t equals = option.find('=');
            document.set(option.substr(0, equals), option.substr(equals + 1));
        }
        scenario = document.resolve();
    } catch (const Error&) {
        return 0;
    }
    // An option can hold bytes that are not UTF-8, which are not written back as they were.
    if (split != std::string_view::npos) return 0;
    for (const JsonStyle style : {JsonStyle::readable, JsonStyle::resolved}) {
        if (parse_scenario(to_json(scenario, style)) != scenario) std::abort();
    }
    return 0;
}
