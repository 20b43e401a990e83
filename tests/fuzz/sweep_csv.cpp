#include <cstddef>
#include <cstdint>

#include "stagesim/error.hpp"
#include "stagesim/experiment/sweep.hpp"
#include "support/scratch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const stagesim::test::Scratch scratch;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    try {
        const auto result = stagesim::merge_shards({scratch.write("runs.csv", bytes)});
        to_text(result);
        to_json(result);
    } catch (const stagesim::Error&) {
    }
    return 0;
}
