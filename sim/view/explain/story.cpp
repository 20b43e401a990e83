#include "view/explain/story.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "stagesim/text.hpp"

namespace stagesim::view {
namespace {

constexpr auto subjects = std::to_array<std::string_view>(
    {"faults and losses", "jobs", "stages", "waitingStages", "failed and repeated tasks",
     "further trouble with tasks and outputs", "executors that come and go",
     "routine tasks and tracker requests"});

}  // namespace

Step* Story::add(const Record& record, Detail detail, Step::Kind kind) {
    Level& level = levels_[index_of(detail)];
    ++length_;
    if (++level.count > budget_) return nullptr;
    return &level.steps.emplace_back(length_, Step{record.t, record.id, kind}).second;
}

Step* Story::latest(Detail detail) {
    auto& steps = levels_[index_of(detail)].steps;
    return !steps.empty() && steps.back().first == length_ ? &steps.back().second : nullptr;
}

std::vector<Remark> Story::first_incidents(std::size_t count) const {
    std::vector<Remark> incidents;
    for (const Detail detail : {Detail::incident, Detail::first_task_trouble}) {
        for (const auto& [position, step] : levels_[index_of(detail)].steps) {
            if (incidents.size() < count && step.state.empty())
                incidents.push_back({step.t, step.text});
        }
        if (!incidents.empty()) break;
    }
    return incidents;
}

Story::Selection Story::select() && {
    std::vector<std::pair<std::int64_t, Step>> kept;
    std::vector<std::string> omissions;
    for (std::size_t detail = 0; detail < levels_.size(); ++detail) {
        Level& level = levels_[detail];
        // The outline is never dropped whole: what does not fit is told from its beginning.
        const bool outline = detail <= index_of(Detail::stage);
        const std::size_t room = outline || omissions.empty() ? budget_ - kept.size() : 0;
        const std::size_t taken = level.count <= room ? level.count : outline ? room / 3 : 0;
        if (taken < level.count) {
            const auto count = static_cast<std::int64_t>(level.count - taken);
            const Instant since = level.steps[taken].second.t;
            omissions.push_back(fmt::format("{} on {}{}", count_of(count, "step"), subjects[detail],
                                            taken > 0 ? " from " + format_instant(since) : ""));
        }
        level.steps.resize(taken);
        std::ranges::move(level.steps, std::back_inserter(kept));
    }
    std::ranges::sort(kept, {}, &std::pair<std::int64_t, Step>::first);
    Selection selection{.left_out = fmt::format("{}", fmt::join(omissions, "; "))};
    selection.steps.reserve(kept.size());
    for (auto& [position, step] : kept) selection.steps.push_back(std::move(step));
    return selection;
}

}  // namespace stagesim::view
