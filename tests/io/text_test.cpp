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

TEST_CASE("only a close name is suggested") {
    const std::vector<std::string> keys{"cores", "executors", "executors_per_host"};
    CHECK(suggestion("coers", keys) == "; did you mean \"cores\"?");
    CHECK(suggestion("Executor", keys) == "; did you mean \"executors\"?");
    CHECK(suggestion("memory", keys).empty());
}

}  // namespace
}  // namespace stagesim
