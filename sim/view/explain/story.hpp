#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "stagesim/view.hpp"

namespace stagesim::view {

/// From what a summary keeps longest to what it drops first.
enum class Detail : std::uint8_t {
    incident,  ///< A fault, a loss, or a stage's failure or resubmission.
    job,
    stage,
    waiting,
    first_task_trouble,  ///< The first of its kind in a stage attempt.
    task_trouble,
    cluster,
    routine,
};

/// Collects steps, and keeps as many levels of detail as fit in a budget.
class Story {
public:
    struct Selection {
        std::vector<Step> steps;
        std::string left_out;
    };

    explicit Story(std::size_t budget) : budget_(budget) {}

    /// A step to fill in, valid until the next call. Null if it has no chance of being kept.
    Step* add(const Record& record, Detail detail, Step::Kind kind);
    /// The step added last, if that was of this detail and is kept.
    Step* latest(Detail detail);

    /// What happened, without the bookkeeping that followed.
    [[nodiscard]] std::vector<Remark> first_incidents(std::size_t count) const;
    [[nodiscard]] Selection select() &&;

private:
    struct Level {
        std::vector<std::pair<std::int64_t, Step>> steps;  // With their positions in the story.
        std::size_t count = 0;
    };

    std::size_t budget_;
    std::int64_t length_ = 0;
    std::array<Level, index_of(Detail::routine) + 1> levels_;
};

}  // namespace stagesim::view
