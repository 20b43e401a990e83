#pragma once

#include <string>
#include <string_view>

namespace stagesim {

/// Where a trace, a report or an export goes. It may come in a great many small pieces, so a sink
/// whose writes are costly should gather them, as OutputFile does.
class Sink {
public:
    virtual ~Sink() = default;
    /// `bytes` last only for the call. What it throws reaches whoever asked for the output.
    virtual void write(std::string_view bytes) = 0;
};

/// Keeps in memory all that is written to it.
class StringSink final : public Sink {
public:
    void write(std::string_view bytes) override { text += bytes; }

    std::string text;
};

}  // namespace stagesim
