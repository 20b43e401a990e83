#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "stagesim/experiment/execution.hpp"

namespace stagesim {

/// Items 0 to `count` - 1, produced on many threads and consumed in order on the caller's.
struct OrderedWork {
    std::int64_t count = 0;
    std::int64_t window = 0;  ///< No item is started this far ahead of the next to be consumed.
    std::function<void(std::int64_t)> produce;
    std::function<bool(std::int64_t)> consume;  ///< Returns whether to go on.
    std::function<void()> pause;                ///< Follows each burst of `consume`.
};

std::int32_t thread_count(const Execution& execution);

/// What `produce` throws is thrown here when its item's turn comes, so errors too are the same on
/// any number of threads.
void run_in_order(const OrderedWork& work, std::int32_t threads);

/// Calls `consume(i, produce(i))` for each i below `count`, in order, until it returns false.
/// Memory does not grow with `count`.
template <class Produce, class Consume>
void map_in_order(std::int64_t count, const Execution& execution, Produce produce, Consume consume,
                  const std::function<void()>& pause) {
    const std::int32_t threads = thread_count(execution);
    const std::int64_t window = std::min(count, std::int64_t{1024} * std::min(threads + 1, 64));
    std::vector<std::invoke_result_t<Produce, std::int64_t>> results(window);
    run_in_order({.count = count,
                  .window = window,
                  .produce = [&](std::int64_t i) { results[i % window] = produce(i); },
                  .consume = [&](std::int64_t i) { return consume(i, results[i % window]); },
                  .pause = pause},
                 threads);
}

inline void report_progress(const Execution& execution, std::int64_t done, std::int64_t total) {
    if (execution.progress) execution.progress(done, total);
}

}  // namespace stagesim
