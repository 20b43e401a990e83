#include <algorithm>

#include <fmt/core.h>

#include "simulation/narrated.hpp"
#include "stagesim/text.hpp"
#include "trace/comparer.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

void rerun(const Simulator& simulator, Observer& observer, Verification& verification) {
    RunResult result =
        simulator.run({.check_invariants = true, .apply_expect = true, .observers = {&observer}});
    verification.violations = std::move(result.violations);
    verification.unmet_expectations = std::move(result.unmet_expectations);
}

void compare(const Simulator& simulator, TraceReader& reader, const CompareOptions& options,
             Verification& verification) {
    Comparer comparer(reader, stage_names(simulator.scenario()), options);
    rerun(simulator, comparer, verification);
    verification.difference = narrated(comparer.finish(), reader.scenario(), simulator.scenario());
    verification.events = comparer.agreed();
}

void update(const Simulator& simulator, TraceReader& reader, Verification& verification) {
    compare(simulator, reader, {}, verification);
    const bool same_header =
        simulator.scenario() == reader.scenario() && !reader.holds_unmodelled_values();
    if (same_header && !verification.difference) return;
    if (!verification.violations.empty() || !verification.unmet_expectations.empty()) return;
    InputGuard::release(verification.trace);
    TraceWriter writer(verification.trace, simulator.scenario());
    rerun(simulator, writer, verification);
    writer.commit();
    verification.updated = true;
}

/// A damaged trace must not pass for some other file, so its name is enough.
bool is_meant_as_trace(const fs::path& path) {
    const std::string name = path.filename().string();
    if (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst")) return true;
    try {
        InputFile file(path);
        return is_trace(file);
    } catch (const Error&) {
        return true;  // It may be one, and verify() tells what is wrong with it.
    }
}

}  // namespace

Verification verify(const fs::path& trace, const VerifyOptions& options) {
    compared_types(options.compare);
    Verification verification{.trace = trace};
    std::optional<TraceReader> reader;
    try {
        InputFile file(trace);
        if (options.update && !file.can_reopen()) {
            throw Error(printable(trace.string()) + ": only a file can be updated");
        }
        reader.emplace(std::move(file));
    } catch (const Error& error) {
        return {.trace = trace, .error = error.what()};
    }
    const Simulator simulator(options.scenario ? options.scenario(reader->scenario())
                                               : reader->scenario());
    verification.written_by = reader->written_by();
    verification.recorded_seed = reader->scenario().seed;
    verification.seed = simulator.scenario().seed;
    try {
        if (options.update) {
            update(simulator, *reader, verification);
        } else {
            compare(simulator, *reader, options.compare, verification);
        }
    } catch (const Error& error) {
        return {.trace = trace, .error = error.what()};
    }
    return verification;
}

std::vector<fs::path> find_traces(const fs::path& path) {
    std::error_code absent;
    if (!fs::is_directory(path, absent)) return {path};
    std::vector<fs::path> traces;
    try {
        for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
            if (entry->path().filename().string().starts_with('.')) {
                entry.disable_recursion_pending();
            } else if (entry->is_regular_file() && is_meant_as_trace(entry->path())) {
                traces.push_back(entry->path());
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw Error(
            fmt::format("{}: cannot read: {}", printable(path.string()), error.code().message()));
    }
    if (traces.empty()) throw Error(printable(path.string()) + ": the folder holds no trace");
    std::ranges::sort(traces);
    return traces;
}

}  // namespace stagesim
