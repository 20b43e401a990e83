#include "io/read/line_reader.hpp"

#include <random>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace stagesim {
namespace {

struct Line {
    std::int64_t number = 0;
    std::string text;
};

TEST_CASE("lines of any length come out whole, or are passed over, with their numbers") {
    std::mt19937 random(GENERATE(1, 2, 3, 4, 5));
    const auto some_length = [&] {
        const std::size_t scale = std::size_t{1} << random() % 19;
        return random() % scale;
    };
    std::string text;
    std::vector<Line> expected;
    for (std::int64_t number = 1; number <= 60; ++number) {
        if (random() % 4 == 0) text += "\xef\xbb\xbf";
        text.append(random() % 2 == 0 ? 0 : some_length(), ' ');
        if (random() % 4 != 0) {
            expected.push_back({number, std::string(some_length(), 'x') + '}'});
            text += expected.back().text;
        }
        if (number < 60 || random() % 2 == 0) text += '\n';
    }

    ByteSource source = ByteSource::of_bytes("text", text);
    LineReader lines(source);
    for (const Line& line : expected) {
        REQUIRE(line.text.starts_with(lines.next_head().value()));
        REQUIRE(lines.number() == line.number);
        if (random() % 2 == 0) {
            REQUIRE(lines.skip() == '}');
        } else if (random() % 4 != 0) {
            REQUIRE(lines.whole() == line.text);
        }
    }
    CHECK_FALSE(lines.next());
}

TEST_CASE("a line can be put back, and the last one may lack its end") {
    ByteSource source = ByteSource::of_bytes("text", "one\n\r\ntwo");
    LineReader lines(source);
    CHECK(lines.next() == "one");
    CHECK_FALSE(lines.unterminated());
    lines.put_back();
    CHECK(lines.next() == "one");
    CHECK(lines.next() == "two");
    CHECK(lines.number() == 3);
    CHECK(lines.unterminated());
}

}  // namespace
}  // namespace stagesim
