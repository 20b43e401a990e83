#include <fmt/format.h>

#include "stagesim/text.hpp"
#include "stagesim/view.hpp"

namespace stagesim {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t time_width = 9;
constexpr std::size_t text_width = 55;  // The driver's state stands to the right of it.

Tone tone_of(Step::Kind kind) {
    constexpr std::array tones{Tone::plain, Tone::strong, Tone::bad, Tone::warning};
    return tones[index_of(kind)];
}

/// Minutes and hours are too coarse to tell steps apart, or to zoom in with.
std::string precise_instant(Instant t) {
    if (t < Instant(std::chrono::minutes(10))) return format_instant(t);
    return fmt::format("{:.3f}s", std::chrono::duration<double>(t.time_since_epoch()).count());
}

/// Breaks the text at spaces, and starts each line with `margin`.
std::string paragraph(std::string_view raw, std::string_view margin, Tone tone, Palette palette) {
    const std::string safe = printable(raw);
    const std::size_t width = page_width - margin.size();
    std::string lines;
    for (std::string_view rest = safe; !rest.empty();) {
        const std::size_t end =
            std::min(rest.size(), rest.size() > width ? rest.rfind(' ', width) : rest.size());
        lines += palette.paint(tone, fmt::format("{}{}", margin, rest.substr(0, end))) + '\n';
        rest.remove_prefix(std::min(rest.size(), end + 1));
    }
    return lines;
}

/// Repeats neither the time nor the state of the step before.
std::string step_text(const Step& step, const Step& before, Palette palette) {
    const std::string time = step.t == before.t ? "" : precise_instant(step.t);
    const std::string state = step.state == before.state ? "" : printable(step.state);
    const std::string text = padded(printable(step.text), state.empty() ? 0 : text_width);
    std::string lines =
        fmt::format("{:>{}}  {}", time, time_width, palette.paint(tone_of(step.kind), text));
    if (!state.empty()) {
        const bool overflows = display_width(text) > text_width;
        if (overflows) lines += fmt::format("\n{:{}}", "", time_width + 2 + text_width);
        lines += "  " + palette.paint(Tone::good, state);
    }
    const std::string margin = fmt::format("{:{}}    | ", "", time_width);
    return lines + '\n' + paragraph(step.lesson, margin, Tone::faint, palette);
}

std::string ending_text(const Explanation& explanation, Palette palette) {
    const Tone tone = explanation.outcome == Outcome::succeeded ? Tone::strong : Tone::bad;
    std::string text = paragraph(explanation.verdict, "", tone, palette);
    if (!explanation.causes.empty()) text += "\nHow it came to that:\n";
    for (const Remark& cause : explanation.causes) {
        text +=
            fmt::format("{:>{}}  {}\n", format_instant(cause.t), time_width, printable(cause.text));
    }
    const std::size_t legs = explanation.critical_path.size();
    if (legs == 0) return text;
    text += legs == explanation.critical_path_legs
                ? "\nThe critical path:\n"
                : fmt::format("\nThe critical path's {} longest legs, of {}:\n", legs,
                              explanation.critical_path_legs);
    for (const Remark& leg : explanation.critical_path) {
        text += fmt::format("{:>{}}  {}  {}\n", format_instant(leg.t), time_width,
                            padded(printable(leg.text), text_width), format_duration(leg.lasts));
    }
    return text;
}

}  // namespace

std::string to_text(const Explanation& explanation, Palette palette) {
    std::string text = palette.paint(Tone::strong, printable(explanation.title)) + "\n\n";
    const Step none{.t = Instant::min()};
    const Step* before = &none;
    for (const Step& step : explanation.steps) {
        text += step_text(step, *before, palette);
        before = &step;
    }
    if (explanation.steps.empty()) text += "Nothing happens in that part of the run.\n";
    if (!explanation.left_out.empty()) {
        const std::string note = fmt::format(
            "This is a summary. It leaves out {}. Zoom in with --stage, "
            "--from and --to, or ask for --all.",
            explanation.left_out);
        text += '\n' + paragraph(note, "", Tone::warning, palette);
    }
    return text + '\n' + ending_text(explanation, palette);
}

}  // namespace stagesim
