#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stagesim {

enum class Tone : std::uint8_t { plain, strong, faint, good, bad, warning };

/// Colours text for a terminal, or leaves it as it is.
struct Palette {
    bool colour = false;
    [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;
};

/// Lines up text in columns. Cells pass through printable().
class TextTable {
public:
    enum class Align : std::uint8_t { left, right };
    struct Column {
        std::string heading;
        Align align = Align::left;
    };

    explicit TextTable(std::vector<Column> columns);

    /// One cell for each column.
    void add_row(std::vector<std::string> cells, Tone tone = Tone::plain);
    /// Leaves out a column that has no text, and the headings if all are empty.
    [[nodiscard]] std::string render(Palette palette = {}, std::string_view indent = "") const;

private:
    struct Row {
        std::vector<std::string> cells;
        Tone tone;
    };

    std::vector<Column> columns_;
    std::vector<Row> rows_;
};

}  // namespace stagesim
