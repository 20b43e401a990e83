#include "stagesim/files.hpp"

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim {
namespace {

namespace fs = std::filesystem;

TEST_CASE("an output file is replaced whole or not at all") {
    const test::Scratch scratch;
    const fs::path path = scratch.write("out.txt", "old");
    {
        OutputFile abandoned(path);
        abandoned.write("half");
        CHECK(read_file(path) == "old");
    }
    CHECK(read_file(path) == "old");
    CHECK(std::distance(fs::directory_iterator(scratch.folder()), {}) == 1);
    write_file(path, "new");
    CHECK(read_file(path) == "new");
}

TEST_CASE("writing through a link keeps the link") {
    const test::Scratch scratch;
    const fs::path target = scratch.write("target.txt", "old");
    const fs::path link = scratch.folder() / "link.txt";
    fs::create_symlink(target, link);
    write_file(link, "new");
    CHECK(fs::is_symlink(link));
    CHECK(read_file(target) == "new");
}

TEST_CASE("file errors name the file and the cause") {
    const test::Scratch scratch;
    CHECK_THROWS_WITH(read_file(scratch.folder() / "absent.json"),
                      test::contains("absent.json: cannot read: No such file"));
    CHECK_THROWS_WITH(write_file(scratch.folder() / "no/folder.txt", ""),
                      test::contains("folder.txt: cannot write"));
    CHECK_THROWS_WITH(read_file(scratch.write("big", "12345"), 4), test::contains("limit"));
}

}  // namespace
}  // namespace stagesim
