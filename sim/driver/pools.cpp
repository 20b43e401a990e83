#include "driver/pools.hpp"

#include <array>
#include <charconv>

namespace stagesim::scheduler {
namespace {

constexpr std::string_view default_pool = "default";

/// Orders stage ids as their digits sort, 10 before 9: Spark breaks ties by a set's name.
std::int64_t alphabetical_rank(StageId stage) {
    std::array<char, 10> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size(), number(stage));
    std::int64_t rank = 0;
    for (const char digit : digits) rank = rank * 11 + (digit == '\0' ? 0 : digit - '0' + 1);
    return rank;
}

/// Moves an item to `rank` in a queue, or out of it. One that stays is not allocated again.
template <class Queue, class Item>
void requeue(Queue& queue, Item& item, bool wanted, const typename Queue::key_type& rank,
             typename Queue::mapped_type value) {
    if (item.queued && wanted) {
        if (item.entry->first == rank) return;
        auto node = queue.extract(item.entry);
        node.key() = rank;
        item.entry = queue.insert(std::move(node)).position;
    } else if (wanted) {
        item.entry = queue.emplace(rank, value).first;
    } else if (item.queued) {
        queue.erase(item.entry);
    }
    item.queued = wanted;
}

}  // namespace

Pools::Pools(SchedulingMode mode, std::span<const PoolSpec> specs)
    : fair_(mode == SchedulingMode::fair) {
    if (fair_) {
        for (const PoolSpec& spec : specs) find_or_add(spec);
    }
    find_or_add(
        {.name = std::string(default_pool), .mode = specs.empty() ? mode : SchedulingMode::fifo});
}

Pools::Pool& Pools::find_or_add(const PoolSpec& spec) {
    const auto position = static_cast<std::int32_t>(pools_.size());
    return pools_.try_emplace(spec.name, Pool{.spec = spec, .position = position}).first->second;
}

void Pools::add(TaskSetManager& set, std::string_view pool_name) {
    STAGESIM_ASSERT(index_of(set.id()) == members_.size());
    if (!fair_ || pool_name.empty()) pool_name = default_pool;
    members_.push_back({.set = &set, .pool = &find_or_add({.name = std::string(pool_name)})});
    touch(set);
}

void Pools::requeue_touched() {
    for (const TaskSetId id : touched_) {
        Member& member = members_[index_of(id)];
        Pool& pool = *member.pool;
        member.touched = false;
        pool.running_tasks += member.set->running_tasks() - member.running_tasks;
        member.running_tasks = member.set->running_tasks();
        requeue(pool.queue, member, member.set->has_pending_tasks(), rank_of(member), member.set);
        requeue(queue_, pool, !pool.queue.empty(), rank_of(pool), &pool);
    }
    touched_.clear();
}

Pools::SetRank Pools::rank_of(const Member& member) {
    const StageAttempt& attempt = member.set->attempt();
    if (member.pool->spec.mode == SchedulingMode::fair) {
        return {member.running_tasks, alphabetical_rank(attempt.stage), member.set->id()};
    }
    return {number(attempt.job), number(attempt.stage), member.set->id()};
}

Pools::PoolRank Pools::rank_of(const Pool& pool) {
    const bool has_min_share = pool.running_tasks >= pool.spec.min_share;
    const double share = has_min_share ? pool.spec.weight : pool.spec.min_share;
    return {has_min_share, pool.running_tasks / share, pool.spec.name};
}

}  // namespace stagesim::scheduler
