#include <functional>
#include <queue>
#include <utility>

#include <fmt/core.h>

#include "experiment/csv.hpp"
#include "experiment/grid_check.hpp"
#include "experiment/tally.hpp"
#include "stagesim/error.hpp"
#include "stagesim/experiment/sweep.hpp"
#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

/// The rows of many files as one sequence, checked to be exactly rows 1 to N of one sweep.
class MergedRows {
public:
    explicit MergedRows(const std::vector<std::filesystem::path>& paths) : paths_(paths) {
        if (paths.empty()) throw Error("there are no shards to merge");
        readers_.reserve(paths.size());
        for (std::size_t file = 0; file < paths.size(); ++file) {
            const auto& keys = readers_.emplace_back(paths[file]).keys();
            if (!keys) throw Error(name(file) + ": not a sweep's CSV: it has no whole header line");
            if (file == 0) keys_ = *keys;
            if (*keys != keys_) refuse_mismatch(file, 0);
            advance(file);
        }
        if (waiting_.empty()) throw Error(name(0) + ": has no rows");
    }

    [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }

    /// The reader that stands at the next row; null after the last.
    const CsvReader* next() {
        if (taken_ > 0) advance(current_);
        if (waiting_.empty() && taken_ == first_.total) return nullptr;
        if (waiting_.empty() || waiting_.top().first > taken_ + 1) refuse_gap();
        const auto [number, file] = waiting_.top();
        if (number <= taken_) {
            readers_[file].refuse(
                fmt::format("row {} is repeated: it is in {} too", number, name(current_)));
        }
        waiting_.pop();
        current_ = file;
        ++taken_;
        return &readers_[file];
    }

private:
    using Waiting = std::pair<std::int64_t, std::size_t>;  // A row's number, and its file.

    [[nodiscard]] std::string name(std::size_t file) const {
        return printable(paths_[file].string());
    }

    void advance(std::size_t file) {
        CsvReader& reader = readers_[file];
        const std::int64_t previous = reader.row().number;
        if (!reader.next()) return;
        const RunRow& row = reader.row();
        if (first_.total == 0) {
            first_ = row;
            first_file_ = file;
        }
        if (row.sweep != first_.sweep || row.total != first_.total) {
            refuse_mismatch(file, first_file_);
        }
        if (row.number < previous) reader.refuse("the rows are no longer in their order");
        if (previous > 0 && stride_ == 0) stride_ = row.number - previous;
        waiting_.emplace(row.number, file);
    }

    [[noreturn]] void refuse_mismatch(std::size_t file, std::size_t other) const {
        readers_[file].refuse(
            fmt::format("belongs to another sweep than {}: the scenario, the points, --runs, "
                        "--seed or the version of stagesim differs",
                        name(other)));
    }

    [[noreturn]] void refuse_gap() const {
        const std::string shard =
            stride_ > 1 ? fmt::format("shard {}/{}", taken_ % stride_ + 1, stride_) : "a shard";
        throw Error(
            fmt::format("no file has row {} of {} in its place: {} is missing or unfinished",
                        taken_ + 1, first_.total, shard));
    }

    const std::vector<std::filesystem::path>& paths_;
    std::vector<CsvReader> readers_;
    std::vector<std::string> keys_;
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
    RunRow first_;
    std::size_t first_file_ = 0;
    std::size_t current_ = 0;
    std::int64_t taken_ = 0;
    std::int64_t stride_ = 0;  // Between the rows of a file: the number of shards.
};

}  // namespace

SweepResult merge_shards(const std::vector<std::filesystem::path>& shards,
                         const MergeOptions& options) {
    MergedRows rows(shards);
    SweepTally tally(rows.keys(), options.deadline, options.requirements);
    GridCheck grid;
    std::optional<OutputFile> csv;
    if (!options.csv.empty()) csv.emplace(options.csv).write(csv_header(rows.keys()));
    std::string line;
    while (const CsvReader* reader = rows.next()) {
        grid.add(*reader);
        tally.add(reader->values(), reader->row());
        if (!csv) continue;
        line.clear();
        append_csv_row(line, reader->values(), reader->row());
        csv->write(line);
    }
    grid.finish(rows.keys());
    if (csv) csv->commit();
    return std::move(tally).finish();
}

}  // namespace stagesim
