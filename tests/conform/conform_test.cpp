#include "conform/conform.hpp"

#include <sstream>
#include <vector>

#include "conform/transcript_files.hpp"
#include "stagesim/error.hpp"
#include "stagesim/files.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim::conform {
namespace {

using test::contains;

constexpr const char* cases = "tests/transcripts/cases.tar.zst";

std::string recorded(const std::string& wanted) {
    std::string found;
    for_each_transcript(cases, [&](InputFile& file) {
        if (file.path().native().ends_with("/" + wanted + ".jsonl")) found = file.read_rest();
    });
    return found;
}

std::string edited(const std::string& name, std::string_view from, std::string_view to) {
    std::string text = recorded(name);
    return text.replace(text.find(from), from.size(), to);
}

std::string verdict(const std::string& transcript) {
    InputFile file("transcript", transcript);
    return find_mismatch(file).value_or("passed");
}

struct Ending {
    int status;
    std::string out;
    std::string err;
};

Ending run_on(const std::vector<std::string>& arguments) {
    std::ostringstream out;
    std::ostringstream err;
    const int status = run(arguments, out, err);
    return {status, out.str(), err.str()};
}

}  // namespace

TEST_CASE("a changed decision is shown with its step, its input and both sides") {
    const std::string report =
        verdict(edited("five_stage", R"("partition":1,)", R"("partition":9,)"));
    CHECK_THAT(report, contains("step 4: the decisions differ\n  input: offers all=true"));
    CHECK_THAT(report, contains("Spark decided:"));
    CHECK_THAT(report, contains("stagesim decided:"));
    CHECK_THAT(report, contains("> task_launched attempt=0 epoch=0 executor=2"));
    CHECK_THAT(report, contains("Spark's state:"));
    CHECK_THAT(report, contains("stagesim's state:"));
}

TEST_CASE("no kind of tampering passes") {
    const auto tampered = [](std::string_view from, std::string_view to) {
        return verdict(edited("five_stage", from, to));
    };
    CHECK(verdict(recorded("five_stage")) == "passed");
    CHECK_THAT(tampered(R"(,{"type":"revive_offers"}])", "]"), contains("decisions differ"));
    CHECK_THAT(tampered(R"("decisions":[])", R"("decisions":[{"type":"revive_offers"}])"),
               contains("step 1: the decisions differ"));
    CHECK_THAT(tampered(R"("waiting":[3,4])", R"("waiting":[3])"), contains("state differs"));
    CHECK_THAT(tampered(R"("waiting":[3,4],)", ""), contains("state differs"));
    CHECK_THAT(tampered(R"("epoch":1,"outputs")", R"("epoch":2,"outputs")"),
               contains("state differs"));
    CHECK_THAT(tampered("[1,null,null,null]", "[2,null,null,null]"), contains("state differs"));
    CHECK_THAT(tampered(R"("unfinished_jobs":[])", R"("unfinished_jobs":[0])"),
               contains("unfinished jobs differ"));
    CHECK_THAT(tampered(R"("conf")", R"("crashed_on":{"type":"cancel_job","job":0},"conf")"),
               contains("step 29: Spark crashed"));
    CHECK_THAT(verdict(edited("partition_subset", R"("bytes":)", R"("bytes":1)")),
               contains("decisions differ"));
}

TEST_CASE("dynamic allocation's decisions and counts are compared too") {
    const auto tampered = [](std::string_view from, std::string_view to) {
        return verdict(edited("allocation_idle", from, to));
    };
    CHECK(verdict(recorded("allocation_idle")) == "passed");
    CHECK_THAT(tampered(R"("executor":10,"by")", R"("executor":2,"by")"),
               contains("decisions differ"));
    CHECK_THAT(tampered(R"("released":3)", R"("released":2)"), contains("state differs"));
    CHECK_THAT(tampered(R"("initial_target":8)", R"("initial_target":9)"),
               contains("step 1: the state differs"));
    CHECK_THROWS_WITH(tampered(R"("executor_cores":1)", R"("executor_cores":0)"),
                      contains("executor_cores"));
    CHECK_THROWS_WITH(tampered(R"(Allocation.enabled":"true")", R"(Allocation.enabled":"false")"),
                      contains("needs spark.dynamicAllocation.enabled"));
    CHECK_THROWS_WITH(verdict(edited("five_stage", "submit_job", "allocation_check")),
                      contains("the header has no \"allocation\""));
}

TEST_CASE("a transcript that is cut anywhere is refused") {
    const std::string whole = recorded("task_retry");
    for (std::size_t size = 0; size + 1 < whole.size(); size += 37) {
        CHECK_THROWS_AS(verdict(whole.substr(0, size)), Error);
    }
    CHECK_THROWS_WITH(verdict(whole.substr(0, whole.find("{\"step\":3"))),
                      contains("but the transcript has 2"));
}

TEST_CASE("a malformed transcript is refused with its line and the cause") {
    const auto replay = [](std::string_view from, std::string_view to) {
        return verdict(edited("five_stage", from, to));
    };
    CHECK_THROWS_WITH(replay(R"("format":1)", R"("format":2)"), contains("line 1: only format 1"));
    CHECK_THROWS_WITH(replay(R"("partitions":4)", R"("partitions":-4)"), contains("partitions"));
    CHECK_THROWS_WITH(replay(R"(["stage1",)", R"(["stage4",)"), contains("no node \"stage4\""));
    CHECK_THROWS_WITH(replay(R"("step":2)", R"("step":1)"), contains("line 3: expected step 2"));
    CHECK_THROWS_WITH(replay("submit_job", "submit_jobs"), contains("did you mean \"submit_job\""));
    CHECK_THROWS_WITH(replay(R"({"executor":2,)", R"({"executor":7,)"),
                      contains("line 5: executor 7 has not been added"));
    CHECK_THROWS_WITH(replay(R"(_finished","task":0)", R"(_finished","task":99)"), contains("99"));
    CHECK_THROWS_WITH(replay(R"("decisions":[])", R"("decisions":)" + std::string(100'000, '[') +
                                                      std::string(100'000, ']')),
                      contains("nested too deeply"));
}

TEST_CASE("the command searches folders, counts transcripts and sets its status") {
    const test::Scratch scratch;
    const std::string folder = scratch.folder();
    scratch.write("notes.txt", "not a transcript");
    CHECK(run_on({folder}).status == 2);
    CHECK(run_on({folder + "/missing.jsonl"}).status == 2);
    CHECK(run_on({}).status == 2);

    scratch.write("a/b/plain.jsonl", recorded("five_stage"));
    write_file(scratch.folder() / "packed.jsonl.zst", recorded("task_retry"));
    Ending ending = run_on({folder});
    CHECK(ending.status == 0);
    CHECK(ending.out == "2 passed, 0 failed\n");

    scratch.write("wrong.jsonl", edited("five_stage", R"("attempt":0)", R"("attempt":1)"));
    ending = run_on({folder});
    CHECK(ending.status == 1);
    CHECK_THAT(ending.out, contains("wrong.jsonl: step 4"));
    CHECK(ending.out.ends_with("\n2 passed, 1 failed\n"));

    scratch.write("empty.jsonl", "");
    ending = run_on({folder});
    CHECK(ending.status == 2);
    CHECK_THAT(ending.err, contains("empty.jsonl: the transcript is empty"));
    CHECK(ending.out.ends_with("\n2 passed, 2 failed\n"));
}

TEST_CASE("a cut archive is refused") {
    const test::Scratch scratch;
    const std::string packed = read_file(cases);
    const std::string plain = InputFile(cases).read_rest();
    CHECK(run_on({scratch.write("a.tar.zst", packed.substr(0, packed.size() - 2))}).status == 2);
    CHECK(run_on({scratch.write("b.tar", plain.substr(0, 512 * 40))}).status == 2);
    CHECK(run_on({scratch.write("c.tar", std::string(2000, 'x'))}).status == 2);
}

}  // namespace stagesim::conform
