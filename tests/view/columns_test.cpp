#include "view/report/columns.hpp"

#include "support/catch.hpp"

namespace stagesim::view {
namespace {

std::string pack(const std::vector<std::int64_t>& values) {
    ColumnPacker packer;
    for (const std::int64_t value : values) packer.add(value);
    return std::move(packer).finish();
}

TEST_CASE("columns are packed as runs of differences") {
    CHECK(pack({}).empty());
    CHECK(pack({1}) == "E");             // 1 << 2
    CHECK(pack({-1}) == "G");            // 1 << 2 | 2
    CHECK(pack({8}) == "gB");            // 32: digit 0 with more to follow, then digit 1
    CHECK(pack({1, 2, 3, 3}) == "FDA");  // +1 three times, then +0
}

}  // namespace
}  // namespace stagesim::view
