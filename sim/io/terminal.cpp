#include "stagesim/terminal.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "stagesim/ids.hpp"
#include "stagesim/text.hpp"

namespace stagesim {

std::string Palette::paint(Tone tone, std::string_view text) const {
    constexpr std::array codes{"0", "1", "2", "32", "31", "33"};
    if (!colour || tone == Tone::plain) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[index_of(tone)], text);
}

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {
    std::vector<std::string> headings;
    for (const Column& column : columns_) headings.push_back(column.heading);
    add_row(std::move(headings), Tone::strong);
}

void TextTable::add_row(std::vector<std::string> cells, Tone tone) {
    cells.resize(columns_.size());
    for (std::string& cell : cells) cell = printable(cell);
    rows_.push_back({std::move(cells), tone});
}

std::string TextTable::render(Palette palette, std::string_view indent) const {
    std::vector<std::size_t> widths(columns_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        std::size_t& width = widths[column];
        for (std::size_t row = 1; row < rows_.size(); ++row) {
            width = std::max(width, display_width(rows_[row].cells[column]));
        }
        if (width > 0) width = std::max(width, display_width(rows_[0].cells[column]));
    }
    std::string text;
    for (const Row& row : rows_) {
        std::string line;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (widths[column] == 0) continue;
            const std::string& cell = row.cells[column];
            const std::string padding(widths[column] - display_width(cell), ' ');
            line += columns_[column].align == Align::left ? cell + padding : padding + cell;
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        if (!line.empty()) text += fmt::format("{}{}\n", indent, palette.paint(row.tone, line));
    }
    return text;
}

}  // namespace stagesim
