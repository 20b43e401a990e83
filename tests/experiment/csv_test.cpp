#include "experiment/csv.hpp"

#include "stagesim/random.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace stagesim;
using namespace stagesim::test;

namespace {

RunRow random_row(Random& random) {
    RunRow row{
        .outcome = Outcome::failed, .reason = Reason::task_failures, .number = 3, .total = 9};
    row.seed = random.next();
    row.duration = Duration(random.next() >> 1U);
    row.fingerprint = Hash{random.next() >> 8U};
    row.core_hours = 1 / static_cast<double>(random.next());
    if (random.chance(0.5)) row.cost = row.core_hours * 1e30;
    row.sweep = Hash{random.next()};
    return row;
}

std::string first_cell(const std::string& value) {
    std::string line;
    append_csv_row(line, {value}, {.seed = 777});
    return line.substr(0, line.find(",777,"));
}

}  // namespace

TEST_CASE("any values and rows are read back exactly") {
    constexpr std::string_view alphabet = "a1,;\"'=+-@ \t\r\n";
    Random random(1, Purpose::search);
    std::vector<std::pair<std::vector<std::string>, RunRow>> rows;
    std::string text = csv_header({"=key", "b,c"});
    for (int i = 0; i < 300; ++i) {
        std::vector<std::string> values(2);
        for (std::string& value : values) {
            while (random.chance(0.75)) value += alphabet[random.below(alphabet.size())];
        }
        rows.emplace_back(values, random_row(random));
        append_csv_row(text, values, rows.back().second);
    }
    const Scratch scratch;
    CsvReader reader(scratch.write("rows.csv", text));
    CHECK(reader.keys() == std::vector<std::string>{"=key", "b,c"});
    for (const auto& expected : rows) {
        REQUIRE(reader.next());
        REQUIRE(reader.values() == expected.first);
        REQUIRE(reader.row() == expected.second);
    }
    CHECK_FALSE(reader.next());
}

TEST_CASE("a cell is never a formula, and a negative number stays a number") {
    CHECK(first_cell("=1+1") == "'=1+1");
    CHECK(first_cell("@SUM(A1)") == "'@SUM(A1)");
    CHECK(first_cell("-1+1") == "'-1+1");
    CHECK(first_cell("-inf") == "'-inf");
    CHECK(first_cell("+a,\"b\"") == R"("'+a,""b""")");
    CHECK(first_cell("-1") == "-1");
}

TEST_CASE("a file cut at any byte gives the rows before the cut") {
    Random random(2, Purpose::search);
    std::string text = csv_header({"variant"});
    std::vector<std::size_t> ends;
    for (int i = 0; i < 2; ++i) {
        append_csv_row(text, {"two\nlines"}, random_row(random));
        ends.push_back(text.size() - 1);
    }
    const Scratch scratch;
    for (std::size_t size = 0; size <= text.size(); ++size) {
        CsvReader reader(scratch.write("cut.csv", text.substr(0, size)));
        int rows = 0;
        while (reader.next()) ++rows;
        REQUIRE(rows == int{size >= ends[0]} + int{size >= ends[1]});
    }
}

TEST_CASE("a damaged row is refused with its line and column") {
    std::string text = csv_header({});
    append_csv_row(text, {}, {.outcome = Outcome::hung, .number = 1, .total = 1});
    text.replace(text.find("hung"), 4, "hang");
    const Scratch scratch;
    CsvReader reader(scratch.write("bad.csv", text));
    CHECK_THROWS_WITH(reader.next(), contains("bad.csv:2: outcome: \"hang\""));
}
