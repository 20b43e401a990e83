#include "view/explain/story.hpp"

#include "support/catch.hpp"

namespace stagesim::view {
namespace {

/// Each letter is a step: incident, stage, task trouble or routine.
Story::Selection tell(std::string_view letters, std::size_t budget) {
    Story story(budget);
    for (std::size_t at = 0; at < letters.size(); ++at) {
        const Detail detail = letters[at] == 'i'   ? Detail::incident
                              : letters[at] == 's' ? Detail::stage
                              : letters[at] == 't' ? Detail::task_trouble
                                                   : Detail::routine;
        Step* step =
            story.add({.t = Instant(std::chrono::seconds(at))}, detail, Step::Kind::routine);
        if (step != nullptr) step->text = letters[at];
    }
    return std::move(story).select();
}

std::string letters_of(const Story::Selection& selection) {
    std::string letters;
    for (const Step& step : selection.steps) letters += step.text;
    return letters;
}

TEST_CASE("a story that fits is told whole and in order") {
    const Story::Selection selection = tell("srrtirs", 7);
    CHECK(letters_of(selection) == "srrtirs");
    CHECK(selection.left_out.empty());
}

TEST_CASE("a longer story loses whole levels, finest first, and says so") {
    CHECK(letters_of(tell("srrtirs", 6)) == "stis");
    CHECK(tell("srrtirs", 6).left_out == "3 steps on routine tasks and tracker requests");
    CHECK(letters_of(tell("stttirs", 5)) == "sis");
}

TEST_CASE("too many stages are told from the beginning, and a late fault is kept") {
    const Story::Selection selection = tell("ssssssssssi", 7);
    CHECK(letters_of(selection) == "ssi");
    CHECK(selection.left_out == "8 steps on stages from 2s");
}

}  // namespace
}  // namespace stagesim::view
