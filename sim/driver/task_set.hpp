#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "driver/task_table.hpp"
#include "stagesim/scenario.hpp"

namespace stagesim::scheduler {

/// What the DAG scheduler says about a stage attempt.
struct StageAttempt {
    NodeId node = NodeId::none;
    StageId stage = StageId::none;
    std::int32_t attempt = 0;
    JobId job = JobId::none;
    ShuffleId shuffle = ShuffleId::none;  ///< None for a result stage.
    std::int32_t epoch = 0;
};

/// The tasks of a stage attempt and how far each has come. A task's index is its position here.
class TaskSet {
public:
    struct Progress {
        TaskId last_attempt = TaskId::none;
        std::int32_t attempts = 0;
        std::int32_t failures = 0;
        std::int16_t copies = 0;   ///< As in Spark, a success does not give its copy back.
        std::uint8_t running = 0;  ///< Attempts that have not reported.
        bool successful : 1 = false;
        bool speculatable : 1 = false;

        [[nodiscard]] bool is_runnable() const { return !successful && copies == 0; }
    };

    /// `shared_places` are preferred by every task, in place of the node's own preferences.
    TaskSet(std::vector<std::int32_t> partitions, std::vector<Place> shared_places,
            std::span<const std::vector<Place>> node_places);

    [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(progress_.size()); }
    [[nodiscard]] std::int32_t partition(std::int32_t index) const {
        return partitions_.empty() ? index : partitions_[index];
    }
    [[nodiscard]] std::optional<std::int32_t> find_partition(std::int32_t wanted);

    [[nodiscard]] bool shares_places() const { return places_by_partition_.empty(); }
    [[nodiscard]] std::span<const Place> places(std::int32_t index) const {
        return shares_places() ? shared_places_ : places_by_partition_[partition(index)];
    }

    const Progress& operator[](std::int32_t index) const { return progress_[index]; }
    [[nodiscard]] bool all_successful() const { return successful_ == size(); }
    [[nodiscard]] bool any_runnable() const { return runnable_ > 0; }

    template <class Change>
    void update(std::int32_t index, Change change) {
        Progress& progress = progress_[index];
        const Progress before = progress;
        change(progress);
        successful_ += int{progress.successful} - int{before.successful};
        runnable_ += int{progress.is_runnable()} - int{before.is_runnable()};
    }

private:
    std::vector<Progress> progress_;
    std::int32_t successful_ = 0;
    std::int32_t runnable_;
    std::vector<std::int32_t> partitions_;    ///< Empty if each equals its index.
    std::vector<std::int32_t> by_partition_;  ///< Indexes, sorted when first needed.
    std::vector<Place> shared_places_;
    std::span<const std::vector<Place>> places_by_partition_;
};

}  // namespace stagesim::scheduler
