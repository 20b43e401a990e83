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
    const auto [entry, is_new] =
        pools_.try_emplace(spec.name, Pool{.spec = spec, .position = position});
    if (is_new) {
        for (std::int32_t rank = 0; auto& [name, pool] : pools_) pool.name_rank = rank++;
    }
    return entry->second;
}

void Pools::add(TaskSetManager& set, std::string_view pool_name) {
    STAGESIM_ASSERT(index_of(set.id()) == members_.size());
    if (!fair_ || pool_name.empty()) pool_name = default_pool;
    members_.push_back({.set = &set,
                        .pool = &find_or_add({.name = std::string(pool_name)}),
                        .name_rank = alphabetical_rank(set.attempt().stage)});
    touch(set);
}

void Pools::note_refusals(const TaskSetManager& set, std::int32_t refusals) {
    Member& member = members_[index_of(set.id())];
    if (member.holdout) return;
    if (!set.holds_out_until()) {
        touch(set);
        return;
    }
    member.refusals += refusals;
    if (is_worth_setting_aside(member)) requeue_later(member);
}

/// Whether its refusals have cost about as much as filing it under each of its places will.
bool Pools::is_worth_setting_aside(const Member& member) {
    constexpr std::size_t refusals_per_place = 2;
    return index_of(member.refusals) > refusals_per_place * member.set->pending().place_count();
}

void Pools::end_holdouts_due_by(Millis time) {
    for (const auto& [end, id] : holdout_ends_) {
        if (end > time) break;
        touch(*members_[index_of(id)].set);
    }
    refresh();
}

void Pools::update_holdout(Member& member) {
    TaskSetManager& set = *member.set;
    if (const std::unique_ptr<Holdout> old = std::move(member.holdout)) {
        member.pool->holdouts.remove(old->rank, old->places);
        holdout_ends_.erase({old->end, set.id()});
    }
    if (!is_worth_setting_aside(member)) return;
    member.holdout = std::make_unique<Holdout>(
        Holdout{set.holds_out_until().value(), rank_of(member), set.pending().places()});
    member.pool->holdouts.add(set, member.holdout->rank, member.holdout->places);
    holdout_ends_.emplace(member.holdout->end, set.id());
}

void Pools::requeue_touched() {
    for (const TaskSetId id : touched_) {
        Member& member = members_[index_of(id)];
        Pool& pool = *member.pool;
        member.touched = false;
        pool.running_tasks += member.set->running_tasks() - member.running_tasks;
        member.running_tasks = member.set->running_tasks();
        if (member.holdout || member.refusals > 0) update_holdout(member);
        const bool takes_offers = member.set->has_pending_tasks() && !member.holdout;
        requeue(pool.queue, member, takes_offers, rank_of(member), member.set);
        requeue(queue_, pool, !pool.queue.empty() || !pool.holdouts.empty(), rank_of(pool), &pool);
    }
    touched_.clear();
}

SetRank Pools::rank_of(const Member& member) {
    const StageAttempt& attempt = member.set->attempt();
    if (member.pool->spec.mode == SchedulingMode::fair) {
        return {member.running_tasks, member.name_rank, member.set->id()};
    }
    return {number(attempt.job), number(attempt.stage), member.set->id()};
}

Pools::PoolRank Pools::rank_of(const Pool& pool) {
    const bool has_min_share = pool.running_tasks >= pool.spec.min_share;
    const double share = has_min_share ? pool.spec.weight : pool.spec.min_share;
    return {has_min_share, pool.running_tasks / share, &pool};
}

bool Pools::PoolRank::operator<(const PoolRank& other) const {
    if (has_min_share != other.has_min_share) return other.has_min_share;
    return load != other.load ? load < other.load : pool->name_rank < other.pool->name_rank;
}

}  // namespace stagesim::scheduler
