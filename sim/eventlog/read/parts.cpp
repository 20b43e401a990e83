#include "eventlog/read/parts.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <fnmatch.h>

#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {
namespace {

namespace fs = std::filesystem;

bool matches_any(const std::string& name, std::initializer_list<const char*> globs) {
    return std::ranges::any_of(
        globs, [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

std::optional<std::int32_t> whole_number(std::string_view text) {
    std::int32_t number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

/// Without any of its extensions.
std::string bare_name(const fs::path& path) {
    const std::string name = path.filename();
    return name.substr(0, name.find('.'));
}

/// N of "events_N_ID", or of Spark 1.2's "EVENT_LOG_N".
std::optional<std::int32_t> rolling_number(const Part& file) {
    const std::string name = bare_name(file.name);
    for (const std::string_view prefix : {"events_", "EVENT_LOG_"}) {
        if (!name.starts_with(prefix)) continue;
        const std::string rest = name.substr(prefix.size());
        return whole_number(rest.substr(0, rest.find('_')));
    }
    return std::nullopt;
}

/// The time in "eventlog-2024-03-01--17-00.gz". The open part, "eventlog", sorts after all times.
std::optional<std::string> databricks_time(const Part& file) {
    const std::string name = bare_name(file.name);
    if (name == "eventlog") return "open";
    constexpr std::string_view prefix = "eventlog-";
    const bool dated = name.starts_with(prefix) && name.size() > prefix.size() &&
                       name.find_first_not_of("0123456789-", prefix.size()) == std::string::npos;
    return dated ? std::optional(name.substr(prefix.size())) : std::nullopt;
}

bool is_status(const Part& file) {
    return file.name.filename().native().starts_with("appstatus_");
}

template <class Key>
std::vector<Part> sorted_by(std::vector<Part> parts, Key key) {
    std::erase_if(parts, [&](const Part& part) { return !key(part); });
    std::ranges::stable_sort(parts, {}, key);
    const auto twin = std::ranges::adjacent_find(parts, {}, key);
    if (twin == parts.end()) return parts;
    throw Error(fmt::format("{} and {} are the same part of the log; remove one",
                            quoted_name(twin[0].name), quoted_name(twin[1].name)));
}

LogParts order_rolling(std::vector<Part> parts) {
    // A compacted part stands for itself and all before it.
    std::optional<std::int32_t> compacted;
    const auto is_compacted = [](const Part& part) { return part.name.extension() == ".compact"; };
    for (const Part& part : parts) {
        if (is_compacted(part)) compacted = std::max(compacted, rolling_number(part));
    }
    std::erase_if(parts, [&](const Part& part) {
        return rolling_number(part) < compacted ||
               (rolling_number(part) == compacted && !is_compacted(part));
    });
    parts = sorted_by(std::move(parts), rolling_number);
    const std::int64_t first = rolling_number(parts.front()).value();
    std::int64_t expected = first;
    for (const Part& part : parts) {
        if (rolling_number(part) != expected) {
            throw Error(fmt::format("part {} of the rolling log is missing; the next is {}",
                                    expected, quoted_name(part.name)));
        }
        ++expected;
    }
    return {.files = std::move(parts), .starts_midway = compacted || first > 1};
}

}  // namespace

bool is_of_rolled_log(const fs::path& name) {
    const Part file{name};
    return rolling_number(file) || databricks_time(file) || is_status(file);
}

bool is_sidecar(const fs::path& name) {
    const auto is_hidden = [](const fs::path& step) {
        return (step.native().starts_with('.') && step != "..") || step == "__MACOSX";
    };
    // Where a colon is not allowed, another character stands before "Zone.Identifier".
    return std::any_of(name.begin(), name.end(), is_hidden) ||
           matches_any(name.filename(), {"*Zone.Identifier", "*.crc", "*.md5", "*.sha[0-9]*"});
}

LogParts order_parts(std::vector<Part> files) {
    std::ranges::sort(files, {}, &Part::name);
    if (std::ranges::all_of(files, is_status)) {
        throw Error(fmt::format("the parts of the rolling log are missing beside {}",
                                quoted_name(files.front().name)));
    }
    if (std::ranges::none_of(files, [](const Part& file) { return !!rolling_number(file); })) {
        return {.files = sorted_by(std::move(files), databricks_time)};
    }
    LogParts log = order_rolling(files);
    for (const Part& file : files) {
        if (is_status(file) && file.name.extension() != ".inprogress") {
            log.finished_marker = file.name.filename();
        }
    }
    return log;
}

std::optional<Attempt> attempt_of(const fs::path& path) {
    constexpr std::string_view rolling_prefix = "eventlog_v2_";
    std::string name = bare_name(path);
    if (name.starts_with(rolling_prefix)) name.erase(0, rolling_prefix.size());
    // Only after an id that Spark gives: "query_1" and "query_2" are two applications.
    if (!matches_any(name, {"application_*_*_*", "app-*_*", "local-*_*", "spark-*_*"})) {
        return std::nullopt;
    }
    const std::size_t last = name.rfind('_');
    const std::optional<std::int32_t> number = whole_number(name.substr(last + 1));
    return number ? std::optional(Attempt{name.substr(0, last), *number}) : std::nullopt;
}

std::string quoted_name(const fs::path& name) {
    return fmt::format("\"{}\"", printable(name.empty() ? "." : name.string()));
}

}  // namespace stagesim::eventlog
