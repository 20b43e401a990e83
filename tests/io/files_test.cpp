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

TEST_CASE("a link to nothing is followed, and a loop is refused") {
    const test::Scratch scratch;
    fs::create_symlink("second", scratch.folder() / "first");
    fs::create_symlink("target", scratch.folder() / "second");
    write_file(scratch.folder() / "first", "new");
    CHECK(fs::is_symlink(scratch.folder() / "first"));
    CHECK(read_file(scratch.folder() / "target") == "new");
    fs::create_symlink("loop", scratch.folder() / "loop");
    CHECK_THROWS_WITH(write_file(scratch.folder() / "loop", ""), test::contains("symbolic links"));
}

TEST_CASE("a file with two names keeps both, and is still replaced whole") {
    const test::Scratch scratch;
    const fs::path path = scratch.write("one", "old text");
    fs::create_hard_link(path, scratch.folder() / "two");
    OutputFile(path).write(std::string(1 << 20, 'x'));
    CHECK(read_file(path) == "old text");
    const std::string text = GENERATE(std::string("new"), std::string(1 << 18, 'y'));
    write_file(path, text);
    CHECK(read_file(scratch.folder() / "two") == text);
}

TEST_CASE("a file keeps its mode, and a read-only one its content") {
    const test::Scratch scratch;
    const fs::path path = scratch.write("out", "old");
    constexpr fs::perms for_owner = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(path, for_owner);
    write_file(path, "new");
    CHECK(fs::status(path).permissions() == for_owner);
    fs::permissions(path, fs::perms::owner_read);
    CHECK_THROWS_WITH(write_file(path, "newer"), test::contains("read-only"));
    CHECK(read_file(path) == "new");
}

TEST_CASE("only a guard keeps a program from replacing what it has read") {
    const test::Scratch scratch;
    const fs::path path = scratch.write("in", "old");
    write_file(path, read_file(path) + "er");
    const InputGuard guard;
    OutputFile opened_first(path);
    CHECK(read_file(path) == "older");
    CHECK_THROWS_WITH(opened_first.commit(), test::contains("also an input"));
    InputGuard::release(path);
    write_file(path, "new");
    CHECK(read_file(path) == "new");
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
