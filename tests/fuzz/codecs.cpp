#include <array>
#include <cstddef>
#include <cstdint>

#include "stagesim/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
    constexpr int enough_chunks = 256;
    static std::array<char, 1U << 16U> chunk;
    try {
        stagesim::InputFile file("fuzz", {reinterpret_cast<const char*>(data), size});
        for (int chunks = 0; chunks < enough_chunks && file.read(chunk) > 0;) ++chunks;
    } catch (const stagesim::Error&) {
    }
    return 0;
}
