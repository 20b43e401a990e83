#include "eventlog/read/parts.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {
namespace {

namespace fs = std::filesystem;

/// N of "events_N_ID", or of Spark 1.2's "EVENT_LOG_N".
std::optional<std::int32_t> rolling_number(const StoredFile& file) {
    const std::string name = file.name.filename();
    for (const std::string_view prefix : {"events_", "EVENT_LOG_"}) {
        if (!name.starts_with(prefix)) continue;
        const char* last = name.data() + name.size();
        std::int32_t number = 0;
        const auto parsed = std::from_chars(name.data() + prefix.size(), last, number);
        if (parsed.ec == std::errc{} && (parsed.ptr == last || *parsed.ptr == '_')) return number;
    }
    return std::nullopt;
}

/// The time in "eventlog-2024-03-01--17-00.gz". The open part, "eventlog", sorts after all times.
std::optional<std::string> databricks_time(const StoredFile& file) {
    const std::string name = file.name.filename();
    const std::string stem = name.substr(0, name.find('.'));
    if (stem == "eventlog") return "open";
    constexpr std::string_view prefix = "eventlog-";
    const bool dated = stem.starts_with(prefix) && stem.size() > prefix.size() &&
                       stem.find_first_not_of("0123456789-", prefix.size()) == std::string::npos;
    return dated ? std::optional(stem.substr(prefix.size())) : std::nullopt;
}

bool is_part(const StoredFile& file) {
    return rolling_number(file) || databricks_time(file);
}

std::string quoted_name(const fs::path& name) {
    return fmt::format("\"{}\"", printable(name.empty() ? "." : name.string()));
}

template <class Key>
void sort_parts(std::vector<StoredFile>& parts, Key key) {
    std::ranges::stable_sort(parts, {}, key);
    const auto twin = std::ranges::adjacent_find(parts, {}, key);
    if (twin == parts.end()) return;
    throw Error(fmt::format("{} and {} are the same part of the log; remove one",
                            quoted_name(twin[0].name), quoted_name(twin[1].name)));
}

LogParts order_rolling(std::vector<StoredFile> parts) {
    // A compacted part stands for itself and all before it.
    std::optional<std::int32_t> compacted;
    const auto is_compacted = [](const StoredFile& part) {
        return part.name.extension() == ".compact";
    };
    for (const StoredFile& part : parts) {
        if (is_compacted(part)) compacted = std::max(compacted, rolling_number(part));
    }
    std::erase_if(parts, [&](const StoredFile& part) {
        return rolling_number(part) < compacted ||
               (rolling_number(part) == compacted && !is_compacted(part));
    });
    sort_parts(parts, rolling_number);
    std::int64_t expected = compacted.value_or(1);
    for (const StoredFile& part : parts) {
        if (rolling_number(part) != expected) {
            throw Error(fmt::format("part {} of the rolling log is missing; the next is {}",
                                    expected, quoted_name(part.name)));
        }
        ++expected;
    }
    return {.files = std::move(parts), .compacted = compacted.has_value()};
}

/// Parts are grouped by their folder. A file beside them, such as a status file, is not a log.
std::map<fs::path, std::vector<StoredFile>> group_logs(const std::vector<StoredFile>& files) {
    std::map<fs::path, std::vector<StoredFile>> logs;
    for (const StoredFile& file : files) {
        if (is_part(file)) logs[file.name.parent_path()].push_back(file);
    }
    for (const StoredFile& file : files) {
        if (logs.contains(file.name.parent_path())) continue;
        if (file.name.filename().native().starts_with("appstatus_")) {
            throw Error(fmt::format("the parts of the rolling log are missing beside {}",
                                    quoted_name(file.name)));
        }
        logs[file.name].push_back(file);
    }
    return logs;
}

}  // namespace

LogParts find_parts(std::vector<StoredFile> files) {
    std::ranges::sort(files, {}, &StoredFile::name);
    auto logs = group_logs(files);
    if (logs.empty()) throw Error("not a Spark event log: it holds no files");
    if (logs.size() > 1) {
        throw Error(fmt::format("holds {} logs or other files, such as {} and {}; give one of them",
                                logs.size(), quoted_name(logs.begin()->first),
                                quoted_name(logs.rbegin()->first)));
    }
    std::vector<StoredFile>& parts = logs.begin()->second;
    if (std::ranges::none_of(parts, [](const auto& part) { return !!rolling_number(part); })) {
        sort_parts(parts, databricks_time);
        return {.files = std::move(parts)};
    }
    std::erase_if(parts, [](const StoredFile& part) { return !rolling_number(part); });
    LogParts log = order_rolling(std::move(parts));
    for (const StoredFile& file : files) {
        const std::string name = file.name.filename();
        if (name.starts_with("appstatus_") && !name.ends_with(".inprogress")) {
            log.finished_marker = name;
        }
    }
    return log;
}

}  // namespace stagesim::eventlog
