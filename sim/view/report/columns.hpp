#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "view/run/rows.hpp"

namespace stagesim::view {

/// Packs numbers into text that needs no escaping, for page/columns.js. It stores the differences
/// between neighbours, and a run of equal differences once, in the base-64 VLQ of source maps.
class ColumnPacker {
public:
    void add(std::int64_t value);
    std::string finish() &&;

private:
    void flush();
    void put(std::uint64_t number);

    std::string text_;
    std::int64_t previous_ = 0;
    std::int64_t difference_ = 0;
    std::uint64_t repeats_ = 0;
};

struct PackedTable {
    std::string name;
    std::size_t length = 0;
    std::vector<std::pair<std::string, std::string>> columns;
};

/// Builds a PackedTable from `rows`, a column at a time.
template <class Rows>
class TablePacker {
public:
    TablePacker(std::string name, const Rows& rows)
        : rows_(rows), table_{std::move(name), static_cast<std::size_t>(rows.size())} {}

    /// `read` is a function or a member. It gives a number, an id, a time or a duration.
    template <class Read>
    TablePacker& column(std::string name, Read read) {
        ColumnPacker packer;
        for (const auto& row : rows_) packer.add(as_number(std::invoke(read, row)));
        table_.columns.emplace_back(std::move(name), std::move(packer).finish());
        return *this;
    }

    /// The columns `from` and `span`.
    template <class From, class To>
    TablePacker& interval(From from, To to) {
        return column("from", from).column("span", [&](const auto& row) {
            const Instant end = std::invoke(to, row);
            return end == never ? Duration{-1} : end - std::invoke(from, row);
        });
    }

    PackedTable finish() { return std::move(table_); }

private:
    static std::int64_t as_number(Instant t) { return t == never ? -1 : micros(t); }
    static std::int64_t as_number(Duration duration) { return duration.count(); }
    template <class Value>
    static std::int64_t as_number(Value value) {
        return static_cast<std::int64_t>(value);
    }

    const Rows& rows_;
    PackedTable table_;
};

}  // namespace stagesim::view
