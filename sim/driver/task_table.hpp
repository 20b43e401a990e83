#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "driver/millis.hpp"
#include "kernel/assert.hpp"
#include "stagesim/ids.hpp"

namespace stagesim::scheduler {

/// Counts task sets in order of creation.
enum class TaskSetId : std::int32_t { none = -1 };

/// One attempt at one index of a task set. It never straddles two cache lines.
struct alignas(32) TaskInfo {
    enum class State : std::uint8_t { launching, running, reported, ended };

    Millis launch_time;
    TaskSetId set;
    std::int32_t index;
    ExecutorId executor;
    TaskId previous_attempt;
    TaskId previous_on_executor;
    State state;
    bool killed_by_other_attempt;

    [[nodiscard]] bool is_running() const { return state <= State::running; }
};

/// Tasks by id, from the oldest that still matters.
class TaskTable {
public:
    TaskId add(const TaskInfo& task) {
        STAGESIM_ASSERT(end_ < INT32_MAX);
        if (end_ % chunk_size == 0) chunks_.push_back(std::make_unique_for_overwrite<Chunk>());
        const TaskId id = id_at<TaskId>(end_++);
        (*this)[id] = task;
        return id;
    }

    [[nodiscard]] bool contains(TaskId task) const {
        return index_of(task) >= begin_ && index_of(task) < end_;
    }
    TaskInfo& operator[](TaskId task) {
        return (*chunks_[index_of(task) / chunk_size])[index_of(task) % chunk_size];
    }
    const TaskInfo& operator[](TaskId task) const {
        return (*chunks_[index_of(task) / chunk_size])[index_of(task) % chunk_size];
    }

    template <class Predicate>
    void drop_oldest_while(Predicate obsolete) {
        while (begin_ < end_ && obsolete((*this)[id_at<TaskId>(begin_)])) {
            if (++begin_ % chunk_size == 0) chunks_[begin_ / chunk_size - 1].reset();
        }
    }

private:
    static constexpr std::size_t chunk_size = 1024;
    using Chunk = std::array<TaskInfo, chunk_size>;

    std::vector<std::unique_ptr<Chunk>> chunks_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

}  // namespace stagesim::scheduler
