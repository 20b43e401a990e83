#include "stagesim/text.hpp"

#include <vector>

#include "support/catch.hpp"

namespace stagesim {
namespace {

using namespace std::chrono_literals;

TEST_CASE("durations read naturally at every scale") {
    CHECK(format_duration(0s) == "0s");
    CHECK(format_duration(850us) == "850us");
    CHECK(format_duration(102'500us) == "102.5ms");
    CHECK(format_duration(1'204'400us) == "1.204s");
    CHECK(format_duration(120s) == "120s");
    CHECK(format_duration(725s) == "12m05s");
    CHECK(format_duration(3h + 20min) == "3h20m");
}

TEST_CASE("control characters are shown, not obeyed") {
    CHECK(printable("a\x1b[31m\nb") == "a\\x1b[31m\\nb");
    CHECK(printable("\xc2\x9b") == "\\u009b");
    CHECK(printable("阶段 é") == "阶段 é");
}

TEST_CASE("direction overrides and stray bytes are shown, not obeyed") {
    const std::string right_to_left_override{'\xe2', '\x80', '\xae'};
    const std::string right_to_left_isolate{'\xe2', '\x81', '\xa7'};
    CHECK(printable("a" + right_to_left_override + right_to_left_isolate) == "a\\u202e\\u2067");
    CHECK(printable("\u200f\u2028") == "\\u200f\\u2028");
    CHECK(printable("\x9b \xe9") == "\\x9b \\xe9");
    CHECK(printable("שלום") == "שלום");
}

TEST_CASE("text takes the columns that Unicode gives it") {
    CHECK(display_width("abc") == 3);
    CHECK(display_width("阶段") == 4);
    CHECK(display_width("e\u0301") == 1);
    CHECK(display_width("🚀") == 2);
    CHECK(padded("阶", 4) == "阶  ");
    CHECK(padded("long", 2) == "long");
}

TEST_CASE("only a close name is suggested") {
    const std::vector<std::string> keys{"cores", "executors", "executors_per_host"};
    CHECK(suggestion("coers", keys) == "; did you mean \"cores\"?");
    CHECK(suggestion("Executor", keys) == "; did you mean \"executors\"?");
    CHECK(suggestion("memory", keys).empty());
}

}  // namespace
}  // namespace stagesim
