#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/row.hpp"
#include "stagesim/files.hpp"

// A sweep's CSV: RFC 4180, a column for each varied key and then one for each member of RunRow.
namespace stagesim {

std::string csv_header(const std::vector<std::string>& keys);
void append_csv_row(std::string& out, const std::vector<std::string>& values, const RunRow& row);

/// Reads a row at a time. A last line that was cut short counts as absent.
class CsvReader {
public:
    explicit CsvReader(const std::filesystem::path& path);

    /// Unset if the file ends before its header does.
    [[nodiscard]] const std::optional<std::vector<std::string>>& keys() const { return keys_; }

    /// Moves to the next row, if there is one.
    bool next();
    [[nodiscard]] const std::vector<std::string>& values() const { return values_; }
    [[nodiscard]] const RunRow& row() const { return row_; }
    /// Whether the row's line has its line end.
    [[nodiscard]] bool terminated() const { return terminated_; }
    /// Bytes read so far.
    [[nodiscard]] std::int64_t offset() const { return offset_; }

    /// The file and the current line.
    [[nodiscard]] std::string place() const;
    /// Throws Error, naming that place.
    [[noreturn]] void refuse(std::string_view cause) const;

private:
    bool has_byte();
    bool read_record();
    void read_line(std::string& line);
    void parse_header();
    void parse_row();

    InputFile file_;
    std::string chunk_;
    std::size_t chunk_at_ = 0;
    std::int64_t offset_ = 0;
    std::int64_t line_ = 0;
    bool terminated_ = false;
    std::vector<std::string> cells_;
    std::optional<std::vector<std::string>> keys_;
    std::vector<std::string> values_;
    RunRow row_;
};

}  // namespace stagesim
