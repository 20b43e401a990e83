#pragma once

#include <utility>

#include <fmt/format.h>

#include "stagesim/sink.hpp"

namespace stagesim {

/// As fmt::format, but to a sink, and without a visit to the heap for a line of usual length.
template <class... Values>
void write_to(Sink& sink, fmt::format_string<Values...> format, Values&&... values) {
    fmt::basic_memory_buffer<char, 4096> text;
    fmt::format_to(fmt::appender(text), format, std::forward<Values>(values)...);
    sink.write({text.data(), text.size()});
}

}  // namespace stagesim
