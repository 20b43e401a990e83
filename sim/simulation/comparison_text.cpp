#include <fmt/format.h>

#include "stagesim/comparison.hpp"
#include "stagesim/text.hpp"
#include "stagesim/version.hpp"
#include "summary/wording.hpp"

namespace stagesim {
namespace {

constexpr auto right = TextTable::Align::right;

/// A stage's list of partitions can take megabytes.
std::string shortened(const std::string& json) {
    constexpr std::size_t longest = 400;
    if (json.size() <= longest) return printable(json);
    return printable(json.substr(0, json.rfind(',', longest))) + ", ...";
}

std::string place_of(const Difference& difference) {
    const TracedEvent& event = difference.left ? *difference.left : *difference.right;
    const std::string fields =
        difference.fields.empty() ? "" : fmt::format(", in {}", fmt::join(difference.fields, ", "));
    return fmt::format("event {} (line {}){}", number(event.record.id), event.line, fields);
}

/// The events around the difference in words, then the two that differ as they are written.
std::string context_of(const Difference& difference, Palette palette) {
    TextTable table({{}, {"", right}, {"", right}, {}});
    std::string lines;
    const auto add_row = [&](const char* mark, const TracedEvent& event, Tone tone) {
        table.add_row(
            {mark, std::to_string(event.line), format_instant(event.record.t), event.words}, tone);
    };
    const auto add_side = [&](const char* mark, const std::optional<TracedEvent>& event,
                              Tone tone) {
        if (!event) return table.add_row({mark, "", "", "(no more events)"}, tone);
        add_row(mark, *event, tone);
        lines += fmt::format(
            "  {}\n", palette.paint(tone, fmt::format("{}  {}", mark, shortened(event->json))));
    };
    for (const TracedEvent& event : difference.before) add_row("", event, Tone::faint);
    add_side("-", difference.left, Tone::bad);
    add_side("+", difference.right, Tone::good);
    return table.render(palette, "  ") + lines;
}

std::string hints_for(const Verification& verification) {
    std::string text;
    if (verification.seed != verification.recorded_seed) {
        text += fmt::format(
            "  It was recorded with seed {0} and rerun with {1}; --seed {0} keeps it.\n",
            verification.recorded_seed, verification.seed);
    }
    if (verification.written_by != version()) {
        text += fmt::format("  It was recorded by stagesim {}, and this is {}.\n",
                            printable(verification.written_by), version());
    }
    return text;
}

std::string change(const std::string& from, const std::string& to) {
    return from == to ? from : fmt::format("{} -> {}", from, to);
}

std::string change(std::int64_t from, std::int64_t to) {
    return change(std::to_string(from), std::to_string(to));
}

std::string stage_table(const std::vector<StageChange>& stages, Palette palette) {
    constexpr std::size_t most_rows = 40;
    if (stages.empty()) return "No stage's totals differ.\n";
    const auto ended = [](const StageTotals& totals) {
        return totals.ended ? format_instant(*totals.ended) : "never";
    };
    TextTable table({{"stage"}, {"attempts"}, {"tasks"}, {"failed"}, {"ran for"}, {"ended"}});
    for (const StageChange& stage : std::span(stages).first(std::min(stages.size(), most_rows))) {
        table.add_row(
            {stage.stage, change(stage.left.attempts, stage.right.attempts),
             change(stage.left.tasks_launched, stage.right.tasks_launched),
             change(stage.left.tasks_failed, stage.right.tasks_failed),
             change(format_duration(stage.left.running), format_duration(stage.right.running)),
             change(ended(stage.left), ended(stage.right))});
    }
    if (stages.size() <= most_rows) return table.render(palette);
    return fmt::format("{}({} more; --json has them all)\n", table.render(palette),
                       stages.size() - most_rows);
}

std::string run_table(const Summary& from, const Summary& to) {
    TextTable table({{}, {}});
    table.add_row(
        {"outcome", change(std::string(name_of(from.outcome)), std::string(name_of(to.outcome)))});
    table.add_row(
        {"duration", change(format_duration(from.duration), format_duration(to.duration))});
    table.add_row({"tasks launched", change(from.tasks.launched, to.tasks.launched)});
    table.add_row({"fetch failures", change(from.fetch_failures, to.fetch_failures)});
    table.add_row({"executors lost", change(from.executors_lost, to.executors_lost)});
    return table.render();
}

}  // namespace

std::string to_text(const Verification& verification, Palette palette) {
    const auto headline = [&](Tone tone, std::string_view verdict, std::string_view detail) {
        return fmt::format("{} {}: {}\n", palette.paint(tone, fmt::format("{:<7}", verdict)),
                           printable(verification.trace.string()), detail);
    };
    const std::optional<Difference>& difference = verification.difference;
    const std::string agreed = count_of(verification.events, "event") + " as recorded";
    if (!verification.error.empty()) return headline(Tone::bad, "ERROR", "it cannot be verified");
    if (verification.updated) {
        return headline(Tone::warning, "updated",
                        difference ? "it differed at " + place_of(*difference) : "recorded anew");
    }
    if (verification.passed()) return headline(Tone::good, "ok", agreed);
    const std::string checks =
        failed_checks_text(verification.violations, verification.unmet_expectations, palette, "  ");
    if (!difference) return headline(Tone::bad, "FAILED", "a check fails") + checks;
    return headline(Tone::bad, "FAILED", "the rerun (+) differs at " + place_of(*difference)) +
           context_of(*difference, palette) + checks + hints_for(verification);
}

std::string to_text(const TraceDiff& diff, Palette palette) {
    if (!diff.difference)
        return fmt::format("The traces agree on {}.\n", count_of(diff.events, "event"));
    std::string text =
        fmt::format("{}\n{}\n\nThe traces first differ at {}:\n{}\n",
                    palette.paint(Tone::bad, "--- " + printable(diff.left.trace.string())),
                    palette.paint(Tone::good, "+++ " + printable(diff.right.trace.string())),
                    place_of(*diff.difference), context_of(*diff.difference, palette));
    for (const DiffSide* side : {&diff.left, &diff.right}) {
        if (side->inconsistency.empty()) continue;
        return fmt::format("{}The stages cannot be compared: {}\n", text, side->inconsistency);
    }
    return fmt::format("{}{}\n{}", text, stage_table(diff.stages, palette),
                       run_table(diff.left.summary, diff.right.summary));
}

}  // namespace stagesim
