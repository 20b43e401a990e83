#include "eventlog/read/codecs.hpp"

#include <cstddef>
#include <cstdint>

#include "stagesim/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
    using namespace stagesim::eventlog;
    constexpr std::size_t enough_text = 16U << 20U;
    try {
        const auto decoder = open_decoder(source_of({reinterpret_cast<const char*>(data), size}));
        for (std::size_t total = 0; total < enough_text;) {
            const std::string_view text = decoder->next();
            if (text.empty()) break;
            total += text.size();
        }
    } catch (const stagesim::Error&) {
    }
    return 0;
}
