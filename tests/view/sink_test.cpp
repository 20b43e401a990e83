#include "stagesim/sink.hpp"

#include "stagesim/document.hpp"
#include "stagesim/trace.hpp"
#include "stagesim/view.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace stagesim::test {
namespace {

Playback crash() {
    return Playback::of_scenario(read_scenario("scenarios/executor-crash.json"));
}

/// `write` takes a sink or a path.
template <class Write>
void gives_the_same_either_way(const std::string& beginning, Write write) {
    const Scratch scratch;
    const std::filesystem::path path = scratch.folder() / "output";
    StringSink sink;
    write(sink);
    write(path);
    CHECK(sink.text.substr(0, beginning.size()) == beginning);
    CHECK((sink.text == read_file(path)));
}

TEST_CASE("a sink gets the bytes that a file does") {
    const Playback run = crash();
    gives_the_same_either_way("<!", [&](auto& to) { write_report(run, to); });
    gives_the_same_either_way("<!", [](auto& to) { write_sweep_report({}, to); });
    gives_the_same_either_way(R"({"displayTimeUnit")", [&](auto& to) { write_perfetto(run, to); });
    gives_the_same_either_way("digraph", [&](auto& to) { write_dot(run, to); });
    gives_the_same_either_way(R"({"Event")", [&](auto& to) { write_event_log(run, to); });
    gives_the_same_either_way(R"({"format_version")", [&](auto& to) {
        TraceWriter writer(to, run.scenario());
        run.play({&writer});
        writer.commit();
    });
}

TEST_CASE("what a sink throws ends the export") {
    struct Full : Sink {
        void write(std::string_view) override { throw Error("no room"); }
    } full;
    CHECK_THROWS_WITH(write_event_log(crash(), full), contains("no room"));
}

}  // namespace
}  // namespace stagesim::test
