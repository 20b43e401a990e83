#include "experiment/csv.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/compile.h>

#include "experiment/numbers.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

constexpr std::size_t max_record_bytes = 16U << 20U;

/// `sweep` comes last and has a fixed length, so a row that was cut anywhere does not parse.
template <class AnyRow, class Visitor>
void for_each_column(AnyRow& row, Visitor visit) {
    visit("seed", row.seed);
    visit("outcome", row.outcome);
    visit("duration_ms", row.duration);
    visit("fingerprint", row.fingerprint);
    visit("reason", row.reason);
    visit("faults_fired", row.faults_fired);
    visit("tasks_launched", row.tasks_launched);
    visit("tasks_failed", row.tasks_failed);
    visit("stage_attempts", row.stage_attempts);
    visit("fetch_failures", row.fetch_failures);
    visit("executors_lost", row.executors_lost);
    visit("core_hours", row.core_hours);
    visit("cost", row.cost);
    visit("task_time_ms", row.task_time);
    visit("wasted_time_ms", row.wasted_time);
    visit("row", row.number);
    visit("rows", row.total);
    visit("sweep", row.sweep);
}

const std::vector<std::string>& column_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all;
        const RunRow row;
        for_each_column(row, [&](std::string_view name, const auto&) { all.emplace_back(name); });
        return all;
    }();
    return names;
}

/// A spreadsheet takes such text for a formula, unless an apostrophe leads it. Text that begins
/// with an apostrophe gets one too, so that reading can always take one off.
bool needs_apostrophe(std::string_view text) {
    double number = 0;
    if (text.starts_with('-') && parse_number(text, number) && std::isfinite(number)) return false;
    return text.find_first_of("=+-@\t\r\n'") == 0;
}

void append_text(std::string& out, std::string_view text) {
    const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    if (quoted) out += '"';
    if (needs_apostrophe(text)) out += '\'';
    for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
    if (quoted) out += '"';
    out += ',';
}

std::string text_of(const std::string& cell) {
    return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

/// Returns the end of what it wrote.
template <class Value>
char* write_cell(char* out, const Value& value) {
    if constexpr (Named<Value>) {
        return std::ranges::copy(name_of(value), out).out;
    } else if constexpr (std::is_same_v<Value, Duration>) {
        return fmt::format_to(out, FMT_COMPILE("{}.{:03}"), value.count() / 1000,
                              value.count() % 1000);
    } else if constexpr (std::is_same_v<Value, Hash>) {
        return fmt::format_to(out, FMT_COMPILE("{:016x}"), number(value));
    } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
        return value ? write_cell(out, *value) : out;
    } else {
        return fmt::format_to(out, FMT_COMPILE("{}"), value);
    }
}

bool parse_cell(std::string_view text, std::uint64_t& value) {
    return parse_number(text, value);
}

bool parse_cell(std::string_view text, std::int64_t& value) {
    return parse_number(text, value) && value >= 0;
}

bool parse_cell(std::string_view text, double& value) {
    return parse_number(text, value) && std::isfinite(value) && value >= 0;
}

bool parse_cell(std::string_view text, std::optional<double>& value) {
    value.reset();
    return text.empty() || parse_cell(text, value.emplace());
}

bool parse_cell(std::string_view text, Duration& value) {
    const std::size_t point = std::min(text.find('.'), text.size());
    const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
    if (point == 0 || decimals.size() > 3) return false;
    std::int64_t micros = 0;
    if (!parse_cell(fmt::format("{}{:0<3}", text.substr(0, point), decimals), micros)) return false;
    value = Duration{micros};
    return true;
}

bool parse_cell(std::string_view text, Hash& value) {
    std::uint64_t bits = 0;
    if (text.size() != 16 || !parse_number(text, bits, 16)) return false;
    value = Hash{bits};
    return true;
}

template <Named Enum>
bool parse_cell(std::string_view text, Enum& value) {
    value = named<Enum>(text).value_or(Enum::none);
    return value != Enum::none || (text.empty() && std::is_same_v<Enum, Reason>);
}

void split_cells(std::string_view record, std::vector<std::string>& cells) {
    cells.assign(1, {});
    bool quoted = false;
    for (std::size_t at = 0; at < record.size(); ++at) {
        if (record[at] == ',' && !quoted) {
            cells.emplace_back();
        } else if (record[at] != '"') {
            cells.back() += record[at];
        } else if (quoted && record.substr(at).starts_with("\"\"")) {
            cells.back() += record[at++];
        } else {
            quoted = !quoted;
        }
    }
}

}  // namespace

std::string csv_header(const std::vector<std::string>& keys) {
    std::string header;
    for (const std::string& key : keys) append_text(header, key);
    for (const std::string& name : column_names()) append_text(header, name);
    header.back() = '\n';
    return header;
}

void append_csv_row(std::string& out, const std::vector<std::string>& values, const RunRow& row) {
    for (const std::string& value : values) append_text(out, value);
    for_each_column(row, [&](std::string_view, const auto& value) {
        std::array<char, 32> cell;
        out.append(cell.data(), write_cell(cell.data(), value));
        out += ',';
    });
    out.back() = '\n';
}

CsvReader::CsvReader(const std::filesystem::path& path) : file_(path) {
    if (read_record()) parse_header();
}

bool CsvReader::next() {
    if (!read_record()) return false;
    try {
        parse_row();
    } catch (const Error&) {
        if (terminated_) throw;
        return false;
    }
    return true;
}

std::string CsvReader::place() const {
    return fmt::format("{}:{}", printable(file_.path().string()), line_);
}

void CsvReader::refuse(std::string_view cause) const {
    throw Error(fmt::format("{}: {}", place(), cause));
}

bool CsvReader::has_byte() {
    if (chunk_at_ == chunk_.size()) {
        chunk_.resize(4096);
        chunk_.resize(file_.read(chunk_));
        chunk_at_ = 0;
    }
    return !chunk_.empty();
}

/// Reads up to a line end that is not in quotes.
void CsvReader::read_line(std::string& line) {
    line.clear();
    terminated_ = false;
    ++line_;
    bool quoted = false;
    while (has_byte()) {
        const char byte = chunk_[chunk_at_++];
        ++offset_;
        if (byte == '"') quoted = !quoted;
        terminated_ = byte == '\n' && !quoted;
        if (terminated_) break;
        if (byte == '\n') ++line_;
        if (line.size() == max_record_bytes) refuse("a row is longer than the limit of 16 MiB");
        line += byte;
    }
    if (line.ends_with('\r')) line.pop_back();
    if (!keys_) line = std::string(without_bom(line));
}

bool CsvReader::read_record() {
    std::string line;
    do {
        read_line(line);
        if (line.find_first_not_of(", \t") != std::string::npos) {
            split_cells(line, cells_);
            return true;
        }
    } while (terminated_);
    return false;
}

void CsvReader::parse_header() {
    const std::vector<std::string>& names = column_names();
    if (cells_.size() < names.size() ||
        !std::equal(names.rbegin(), names.rend(), cells_.rbegin())) {
        if (!terminated_) return;
        std::string expected = csv_header({});
        expected.pop_back();
        refuse(
            fmt::format("not a sweep's CSV, which is UTF-8 under a header that "
                        "ends in {}",
                        expected));
    }
    keys_.emplace(cells_.size() - names.size());
    std::transform(cells_.begin(), cells_.end() - std::ssize(names), keys_->begin(), text_of);
    values_.resize(keys_->size());
}

void CsvReader::parse_row() {
    const std::size_t expected = values_.size() + column_names().size();
    if (cells_.size() != expected) {
        refuse(fmt::format("{} where the header has {}", count_of(std::ssize(cells_), "cell"),
                           expected));
    }
    auto cell = cells_.begin();
    for (std::string& value : values_) value = text_of(*cell++);
    for_each_column(row_, [&](std::string_view name, auto& value) {
        if (!parse_cell(*cell, value)) {
            refuse(fmt::format("{}: \"{}\" is not what a sweep writes here", name,
                               printable(cell->substr(0, 40))));
        }
        ++cell;
    });
    if (row_.number < 1 || row_.number > row_.total) {
        refuse(fmt::format("row: {} is not from 1 to {}", row_.number, row_.total));
    }
}

}  // namespace stagesim
