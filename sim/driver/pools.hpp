#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/task_set_manager.hpp"

namespace stagesim::scheduler {

/// Keeps the task sets that have pending tasks in the order in which they get offers. The order
/// changes only in refresh(), so it holds for the whole of an input, as Spark's sorted list does.
class Pools {
public:
    /// Where a set stands when Spark walks all of them: by pool, then by age.
    using Position = std::pair<std::int32_t, TaskSetId>;

    Pools(SchedulingMode mode, std::span<const PoolSpec> specs);

    /// Sets are added in order of id.
    void add(TaskSetManager& set, std::string_view pool_name);

    /// Must follow whatever changes a set's running or pending tasks.
    void touch(const TaskSetManager& set) {
        Member& member = members_[index_of(set.id())];
        if (member.touched || (!fair_ && member.queued == set.has_pending_tasks())) return;
        member.touched = true;
        touched_.push_back(set.id());
    }

    void refresh() {
        if (!touched_.empty()) requeue_touched();
    }

    [[nodiscard]] bool any_pending() const { return !queue_.empty(); }
    [[nodiscard]] Position position(TaskSetId set) const {
        return {members_[index_of(set)].pool->position, set};
    }

    /// Goes on for as long as `visit` returns true.
    template <class Visit>
    void visit_pending(Visit visit) const {
        for (const auto& [pool_rank, pool] : queue_) {
            for (const auto& [set_rank, set] : pool->queue) {
                if (!visit(*set)) return;
            }
        }
    }

private:
    using SetRank = std::tuple<std::int32_t, std::int64_t, TaskSetId>;
    using SetQueue = std::map<SetRank, TaskSetManager*>;
    /// Whether the pool has its minimum share; its load; its name.
    using PoolRank = std::tuple<bool, double, std::string_view>;
    struct Pool;
    using PoolQueue = std::map<PoolRank, Pool*>;

    struct Pool {
        PoolSpec spec;
        std::int32_t position = 0;
        std::int32_t running_tasks = 0;
        SetQueue queue;
        bool queued = false;
        PoolQueue::iterator entry;
    };

    struct Member {
        TaskSetManager* set = nullptr;
        Pool* pool = nullptr;
        std::int32_t running_tasks = 0;  ///< As counted in its pool.
        bool touched = false;
        bool queued = false;
        SetQueue::iterator entry;
    };

    Pool& find_or_add(const PoolSpec& spec);
    void requeue_touched();
    static SetRank rank_of(const Member& member);
    static PoolRank rank_of(const Pool& pool);

    bool fair_;
    std::map<std::string, Pool, std::less<>> pools_;
    PoolQueue queue_;  ///< The pools that have a pending task.
    std::vector<Member> members_;
    std::vector<TaskSetId> touched_;
};

}  // namespace stagesim::scheduler
