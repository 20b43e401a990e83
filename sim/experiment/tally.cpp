#include "experiment/tally.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace stagesim {

void PointTally::add(const RunRow& row) {
    ++counts_.runs;
    if (row.outcome == Outcome::succeeded) {
        ++counts_.succeeded;
        durations_.add(row.duration);
    } else if (row.outcome == Outcome::failed) {
        ++counts_.failed;
        if (row.reason != Reason::none) ++reasons_[row.reason];
    } else if (row.outcome == Outcome::stopped) {
        ++counts_.stopped;
    } else {
        ++counts_.hung;
    }
    if (row.faults_fired > 0) ++counts_.met_fault;
    if (row.succeeded_within(deadline_)) ++in_time_;
    core_hours_ += row.core_hours;
    if (row.cost) cost_ = cost_.value_or(0) + *row.cost;
    task_time_ += static_cast<double>(row.task_time.count());
    wasted_time_ += static_cast<double>(row.wasted_time.count());
    digest_ = digest_ * 31 + number(row.fingerprint);
}

PointResult PointTally::result() const {
    PointResult result = counts_;
    result.failure_rate = rate_of(result.failed, result.runs);
    result.hang_rate = rate_of(result.hung, result.runs);
    result.stopped_rate = rate_of(result.stopped, result.runs);
    if (deadline_) result.deadline_rate = rate_of(in_time_, result.runs);
    if (result.succeeded > 0) {
        const auto successes = static_cast<double>(result.succeeded);
        result.duration = {durations_.percentile(50), durations_.percentile(95),
                           durations_.percentile(99)};
        result.core_hours_per_success = core_hours_ / successes;
        if (cost_) result.cost_per_success = *cost_ / successes;
    }
    if (task_time_ > 0) result.wasted_share = wasted_time_ / task_time_;
    for (const auto& [reason, runs] : reasons_) result.reasons.push_back({reason, runs});
    std::ranges::stable_sort(result.reasons, std::greater{}, &ReasonCount::runs);
    return result;
}

SweepTally::SweepTally(std::vector<std::string> keys, std::optional<Duration> deadline,
                       const std::vector<Requirement>& requirements)
    : requirements_(requirements), result_{.keys = std::move(keys), .deadline = deadline} {
    check_deadline_is_known(requirements, deadline);
}

void SweepTally::add(const std::vector<std::string>& values, const RunRow& row) {
    if (row.number != ++rows_) whole_ = false;
    if (point_ && point_->values != values) close_point();
    if (!point_) point_ = OpenPoint{values, PointTally(result_.deadline), Gate(requirements_)};
    OpenPoint& point = *point_;
    point.tally.add(row);
    point.gate.add(row);

    const bool succeeded = row.outcome == Outcome::succeeded;
    const std::size_t run = point.runs++;
    if (result_.points.empty()) {
        first_succeeded_.push_back(succeeded);
    } else if (run < first_succeeded_.size() && succeeded != first_succeeded_[run]) {
        ++(succeeded ? point.gained : point.lost);
    }
}

void SweepTally::close_point() {
    if (!point_) return;
    PointResult result = point_->tally.result();
    result.values = std::move(point_->values);
    result.requirements = point_->gate.check(result);
    if (result_.points.empty()) {
        first_digest_ = point_->tally.digest();
    } else if (whole_) {
        result.success_gain = paired_gain(point_->gained, point_->lost, result.runs);
        result.same_as_first = point_->tally.digest() == first_digest_;
    }
    result_.points.push_back(std::move(result));
    point_.reset();
}

SweepResult SweepTally::finish() && {
    close_point();
    return std::move(result_);
}

}  // namespace stagesim
