#pragma once

#include <string_view>
#include <unordered_map>

#include <simdjson.h>

#include "stagesim/events.hpp"

namespace stagesim {

/// Turns the JSON of one line into a record.
class RecordDecoder {
public:
    explicit RecordDecoder(StageNames stages);
    RecordDecoder(const RecordDecoder&) = delete;
    RecordDecoder& operator=(const RecordDecoder&) = delete;
    ~RecordDecoder() = default;

    /// Sets all but the record's id. Throws Error with the cause alone.
    void decode(simdjson::dom::object json, Record& record) const;

    [[nodiscard]] NodeId stage_named(std::string_view name) const;

private:
    StageNames stages_;
    std::unordered_map<std::string_view, NodeId> stage_ids_;  // Never walked.
};

}  // namespace stagesim
