#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/lookup.hpp"
#include "driver/offer_queue.hpp"
#include "driver/task_set_manager.hpp"

namespace stagesim::scheduler {

/// Where a task set stands in its pool. Lower goes first.
using SetRank = std::tuple<std::int32_t, std::int64_t, TaskSetId>;
using SetQueue = std::map<SetRank, TaskSetManager*>;

/// The task sets of a pool that hold out for locality, by the places that they would accept. To
/// them any other offer changes nothing, so thousands can wait without slowing each offer down.
class Holdouts {
public:
    [[nodiscard]] bool empty() const { return by_place_.empty(); }

    void add(TaskSetManager& set, const SetRank& rank, const std::vector<Place>& places) {
        for (const Place place : places) by_place_[key_of(place)].emplace(rank, &set);
    }

    void remove(const SetRank& rank, const std::vector<Place>& places) {
        for (const Place place : places) {
            const auto found = by_place_.find(key_of(place));
            found->second.erase(rank);
            if (found->second.empty()) by_place_.erase(found);
        }
    }

    /// Visits by rank the `others`, and the holdouts whose place is on offer and still has room.
    /// Stops, and returns false, when `visit` does.
    template <class Visit>
    [[gnu::noinline]] bool visit_among(const SetQueue& others, OfferQueue& offers, Visit visit) {
        start_cursors(others, offers);
        const TaskSetManager* last = nullptr;
        while (!cursors_.empty()) {
            std::ranges::pop_heap(cursors_, goes_later);
            Cursor& cursor = cursors_.back();
            TaskSetManager* set = cursor.next->second;
            const bool has_room = !cursor.offer || offers.has_room(*cursor.offer);
            if (has_room && std::exchange(last, set) != set && !visit(*set)) return false;
            if (has_room && ++cursor.next != cursor.end) {
                std::ranges::push_heap(cursors_, goes_later);
            } else {
                cursors_.pop_back();
            }
        }
        return true;
    }

private:
    using Key = std::pair<HostId, ExecutorId>;

    struct Cursor {
        SetQueue::const_iterator next;
        SetQueue::const_iterator end;
        std::optional<OfferQueue::Handle> offer;
    };

    static Key key_of(Place place) { return {place.host, place.executor}; }
    static bool goes_later(const Cursor& a, const Cursor& b) {
        return a.next->first > b.next->first;
    }

    void start_cursors(const SetQueue& others, OfferQueue& offers) {
        cursors_.clear();
        if (!others.empty()) cursors_.push_back({others.begin(), others.end(), std::nullopt});
        offers.for_each([this](OfferQueue::Handle offer, Place place) {
            for (const Place part :
                 {Place{.host = place.host}, Place{.executor = place.executor}}) {
                if (const SetQueue* sets = lookup(by_place_, key_of(part))) {
                    cursors_.push_back({sets->begin(), sets->end(), offer});
                }
            }
        });
        std::ranges::make_heap(cursors_, goes_later);
    }

    std::map<Key, SetQueue> by_place_;  ///< A key names a host or an executor, never both.
    std::vector<Cursor> cursors_;       ///< A heap.
};

}  // namespace stagesim::scheduler
