#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "eventlog/application.hpp"

namespace stagesim::eventlog {

/// The name of the event on a line that begins as Spark writes it.
std::optional<std::string_view> leading_event_name(std::string_view head);

/// Gathers a log's events into an Application.
class EventParser {
public:
    /// This many bytes after a line must be readable.
    static constexpr std::size_t padding = 64;

    EventParser();
    EventParser(const EventParser&) = delete;
    EventParser& operator=(const EventParser&) = delete;
    ~EventParser();

    static bool reads(std::string_view event);
    /// Takes note of an event that is not read.
    void pass_over(std::string_view event);
    /// Returns what is wrong with a line that is not JSON. Throws Error for JSON that is not the
    /// event that it claims to be.
    std::optional<std::string_view> parse(std::string_view line);

    /// The first part that Databricks' headers show to be absent between two others.
    [[nodiscard]] std::optional<std::int64_t> missing_rollover() const;
    Application finish();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace stagesim::eventlog
