#include "stagesim/eventlog.hpp"

#include <cstddef>
#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
    using namespace stagesim;
    try {
        InputFile file("log", {reinterpret_cast<const char*>(data), size});
        if (is_event_log(file)) import_event_log(std::move(file));
    } catch (const Error&) {
    }
    return 0;
}
