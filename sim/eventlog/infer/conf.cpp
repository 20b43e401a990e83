#include "eventlog/infer/conf.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "scenario/references.hpp"
#include "scenario/settings.hpp"
#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

using Version = std::pair<std::int32_t, std::int32_t>;

constexpr std::string_view reduce_locality_key = "spark.shuffle.reduceLocality.enabled";

struct OldDefault {
    Version before;
    std::string_view key;
    std::string_view value;
};

constexpr auto old_defaults = std::to_array<OldDefault>({
    {{4, 0}, "spark.speculation.multiplier", "1.5"},
    {{4, 0}, "spark.speculation.quantile", "0.75"},
    {{4, 0}, "spark.stage.ignoreDecommissionFetchFailure", "false"},
    {{3, 4}, "spark.storage.decommission.shuffleBlocks.enabled", "false"},
    {{3, 0}, "spark.shuffle.readHostLocalDisk", "false"},
    {{1, 6}, reduce_locality_key, "false"},
});

/// The number that follows the first `mark`, or 0.
std::int32_t number_after(std::string_view text, std::string_view mark) {
    const std::size_t at = text.find(mark);
    if (at == std::string_view::npos) return 0;
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', at + mark.size())));
    std::int32_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::max(number, 0);
}

Version version_of(const Application& application, Notes& notes) {
    const std::string& text = application.spark_version;
    if (number_after(text, "") > 0) return {number_after(text, ""), number_after(text, ".")};
    notes.add(NoteKind::assumed, "Spark 4.1's defaults, as the log names no version");
    return {4, 1};
}

bool is_accepted(const Conf& conf) {
    try {
        read_settings(conf);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// Until Spark 4, exclusion's old names count where the new ones are not given.
Conf modelled_properties(const Application& application, Version version) {
    Conf conf;
    for (const auto& [key, value] : application.properties) {
        const std::string name = version.first < 4 ? current_setting_name(key) : key;
        if (is_modelled_setting(name) && (name == key || !conf.contains(name))) conf[name] = value;
    }
    return without_unmodelled_values(std::move(conf), application.properties);
}

/// Takes the settings one by one, again and again, since one may be valid only beside another.
/// Leaves in `wanted` those that Spark 4.1.2 would refuse.
void take_accepted(Conf& wanted, Conf& conf) {
    while (std::erase_if(wanted, [&](const auto& entry) {
               Conf trial = conf;
               trial[entry.first] = entry.second;
               if (!is_accepted(trial)) return false;
               conf = std::move(trial);
               return true;
           }) > 0) {
    }
}

/// Whether some executor held a fifth of the node's output, and so would be preferred.
bool draws_readers(const InferredStage& node) {
    constexpr std::int64_t fifth = 5;
    std::map<std::int32_t, double> held;
    double total = 0;
    for_each_task(node, [&](const LoggedTask& task) {
        held[task.executor] += static_cast<double>(task.shuffle_bytes_written);
        total += static_cast<double>(task.shuffle_bytes_written);
    });
    return total > 0 && std::ranges::any_of(
                            held, [&](const auto& entry) { return entry.second * fifth >= total; });
}

/// A task without a preference is logged as PROCESS_LOCAL. Most readers of a shuffle have none in
/// SQL before Spark 3, on some vendors' builds, and when most blocks are empty.
bool ignores_reduce_locality(const History& history) {
    constexpr std::int32_t too_many_to_prefer = 1000;
    std::vector<bool> draws;
    for (const InferredStage& node : history.nodes) {
        draws.push_back(node.partitions < too_many_to_prefer && draws_readers(node));
    }
    std::int64_t balance = 0;
    for (const InferredStage& node : history.nodes) {
        if (node.stage->cached || node.partitions >= too_many_to_prefer) continue;
        if (std::ranges::none_of(node.parents, [&](NodeId id) { return draws[index_of(id)]; })) {
            continue;
        }
        for_each_task(node, [&](const LoggedTask& task) {
            balance += task.locality == Locality::process_local ? 1 : -1;
        });
    }
    return balance > 0;
}

}  // namespace

Master master_of(const Application& application) {
    const auto found = application.properties.find("spark.master");
    if (found == application.properties.end()) return {};
    const std::string_view text = found->second;
    if (text.starts_with("local-cluster[")) return {.one_host = true};
    if (text != "local" && !text.starts_with("local[")) return {};
    return {.one_host = true,
            .threads = text == "local" ? 1 : number_after(text, "["),
            .max_failures = std::max(1, number_after(text, ","))};
}

Conf infer_conf(const Application& application, const History& history, Notes& notes) {
    const Version version = version_of(application, notes);
    Conf wanted = modelled_properties(application, version);
    if (const std::int32_t failures = master_of(application).max_failures; failures > 0) {
        wanted["spark.task.maxFailures"] = std::to_string(failures);
    }
    Conf conf;
    take_accepted(wanted, conf);
    if (!wanted.empty()) {
        std::vector<std::string> keys;
        for (const auto& [key, value] : wanted) keys.push_back(key);
        notes.add(NoteKind::skipped, fmt::format("values that Spark 4.1.2 would refuse, of {}",
                                                 fmt::join(keys, ", ")));
    }

    Conf defaults;
    for (const OldDefault& old : old_defaults) {
        if (version < old.before && !conf.contains(old.key)) defaults.emplace(old.key, old.value);
    }
    take_accepted(defaults, conf);

    if (read_settings(conf).locality.reduce_locality && ignores_reduce_locality(history)) {
        conf.insert_or_assign(std::string(reduce_locality_key), "false");
        notes.add(NoteKind::assumed, fmt::format("{}=false, as most tasks that read a shuffle "
                                                 "preferred no host",
                                                 reduce_locality_key));
    }
    const auto resource = application.properties.lower_bound("spark.task.resource.");
    if (resource != application.properties.end() &&
        resource->first.starts_with("spark.task.resource.")) {
        notes.add(NoteKind::not_modelled, "task resources such as GPUs: only cores limit slots");
    }
    return conf;
}

}  // namespace stagesim::eventlog
