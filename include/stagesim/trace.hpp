#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "stagesim/events.hpp"
#include "stagesim/files.hpp"
#include "stagesim/scenario.hpp"

// Trace files. docs/trace.md describes the format.
namespace stagesim {

inline constexpr std::int64_t trace_format_version = 1;

/// A record as its line in a trace, without the line's end.
std::string to_json(const Record& record, const StageNames& stages);

/// Records the run that it observes.
class TraceWriter : public Observer {
public:
    /// `scenario` goes into the header, so it must be the one that runs, seed included. The
    /// sink must outlive the writer.
    TraceWriter(Sink& sink, const Scenario& scenario);
    /// Nothing shows at the path before commit().
    TraceWriter(const std::filesystem::path& path, const Scenario& scenario);
    ~TraceWriter() override;

    void observe(const Record& record) override;
    /// Writes what is still held back. An OutputFile given as a sink is the caller's to commit.
    void commit();

private:
    struct State;
    std::unique_ptr<OutputFile> own_file_;
    std::unique_ptr<State> state_;
};

/// Whether the file starts as a trace does. It stays unread.
bool is_trace(InputFile& file);

/// Reads a trace line by line. Damage throws Error, with the line. Each record is sound in itself;
/// Playback also makes sure that its ids refer to something.
class TraceReader {
public:
    /// Reads the header.
    explicit TraceReader(InputFile file);
    ~TraceReader();

    [[nodiscard]] const Scenario& scenario() const;
    /// The version of stagesim that wrote the trace.
    [[nodiscard]] const std::string& written_by() const;
    /// Whether the file has the value of a setting that is not modelled, which scenario() lacks.
    [[nodiscard]] bool holds_unmodelled_values() const;

    /// False at the end. A trace whose last event is not its only `run_ended` is damaged.
    bool next(Record& record);
    /// Passes over the next event if its line is exactly `line`, which spells an event of that
    /// type. That is much faster than reading it.
    bool skip(std::string_view line, std::size_t type);

    /// The line of the last event read, from 1.
    [[nodiscard]] std::int64_t line() const;
    /// Throws Error for that line.
    [[noreturn]] void refuse(std::string_view cause) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace stagesim
