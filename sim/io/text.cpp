#include "stagesim/text.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include <fmt/core.h>

namespace stagesim {
namespace {

/// `count / unit` to three decimals at most, without trailing zeros.
std::string decimal(std::int64_t count, std::int64_t unit) {
    const std::int64_t thousandths = (count * 1000 + unit / 2) / unit;
    std::string text = fmt::format("{}.{:03}", thousandths / 1000, thousandths % 1000);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text;
}

/// Edits from one word to the other, ignoring case. Swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    const auto same = [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
    };
    std::vector<std::size_t> older(to.size() + 1);
    std::vector<std::size_t> old(to.size() + 1);
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= from.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= to.size(); ++j) {
            const std::size_t replaced = old[j - 1] + (same(from[i - 1], to[j - 1]) ? 0 : 1);
            row[j] = std::min({replaced, old[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && same(from[i - 1], to[j - 2]) && same(from[i - 2], to[j - 1])) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string format_duration(Duration duration) {
    const std::int64_t micros = duration.count();
    if (micros < 0) return fmt::format("-{}", format_duration(-duration));
    if (micros == 0) return "0s";
    if (micros < 1000) return fmt::format("{}us", micros);
    if (micros < 1'000'000) return decimal(micros, 1000) + "ms";
    if (micros < 600'000'000) return decimal(micros, 1'000'000) + "s";
    const std::int64_t seconds = (micros + 500'000) / 1'000'000;
    if (seconds < 3600) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
    return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

std::string format_instant(Instant instant) {
    return format_duration(instant.time_since_epoch());
}

std::string count_of(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string name_of_input(const std::filesystem::path& path) {
    return path == "-" ? "standard input" : printable(path.string());
}

std::string padded(std::string text, std::size_t width) {
    text.append(width - std::min(width, display_width(text)), ' ');
    return text;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
    constexpr std::size_t longest_word = 100;
    if (word.size() > longest_word) return {};
    std::size_t too_far = std::clamp<std::size_t>(word.size() / 3, 1, 3) + 1;
    std::string best;
    for (const std::string_view candidate : candidates) {
        if (candidate.size() >= word.size() + too_far) continue;
        const std::size_t distance = edit_distance(word, candidate);
        if (distance >= too_far) continue;
        too_far = distance;
        best = fmt::format("; did you mean \"{}\"?", printable(candidate));
    }
    return best;
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
    return suggestion(word, std::vector<std::string_view>(candidates.begin(), candidates.end()));
}

}  // namespace stagesim
