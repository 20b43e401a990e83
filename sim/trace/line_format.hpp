#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stagesim/events.hpp"

namespace stagesim {

/// What a comparison leaves out of a line.
struct Omissions {
    bool times = false;
    bool causes = false;
};

/// Spells records as the lines of a trace.
class LineFormat {
public:
    explicit LineFormat(StageNames stages, Omissions omit = {});

    /// Without the line's end. It lasts until the next call.
    std::string_view operator()(const Record& record);

private:
    class Speller;

    StageNames stages_;
    std::vector<std::string> quoted_stages_;  // Each filled when it is first needed.
    Omissions omit_;
    std::string buffer_;
};

}  // namespace stagesim
