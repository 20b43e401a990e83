#include "stagesim/trace.hpp"

#include <cstddef>
#include <cstdint>

#include "stagesim/comparison.hpp"
#include "stagesim/playback.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stagesim;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    try {
        const Playback playback = Playback::of_trace(InputFile("fuzz", bytes));
        const RunResult result = playback.play({});
        to_text(result, playback.scenario());
        to_json(result, playback.scenario());
        to_text(diff(InputFile("left", bytes), InputFile("right", bytes)));
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
