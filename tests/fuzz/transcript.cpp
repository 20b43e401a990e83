#include <cstddef>
#include <cstdint>
#include <string_view>

#include "conform/conform.hpp"
#include "stagesim/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        stagesim::InputFile file("fuzz", {reinterpret_cast<const char*>(data), size});
        stagesim::conform::find_mismatch(file);
    } catch (const stagesim::Error&) {
    }
    return 0;
}
