#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stagesim/eventlog.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {

using NoteKind = ImportNote::Kind;

struct Notes {
    std::vector<ImportNote> list;

    void add(NoteKind kind, std::string text) { list.push_back({kind, std::move(text)}); }

    /// Adds "3 tasks" and the rest, unless there are none.
    void count(NoteKind kind, std::int64_t count, std::string_view noun, std::string_view rest) {
        if (count > 0) add(kind, count_of(count, noun) + " " + std::string(rest));
    }
};

}  // namespace stagesim::eventlog
