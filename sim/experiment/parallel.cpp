#include "experiment/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include <fmt/core.h>

#include "stagesim/error.hpp"

namespace stagesim {
namespace {

constexpr std::int64_t items_per_burst = 512;
constexpr std::chrono::milliseconds longest_pause{50};

/// Workers take the mutex once a burst, or when they are a whole window ahead. An item costs them
/// one atomic increment.
class Workers {
public:
    explicit Workers(const OrderedWork& work) : work_(work), slots_(work.window) {}
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    ~Workers() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        has_room_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    void start(std::int64_t count) {
        try {
            while (std::ssize(threads_) < count) threads_.emplace_back([this] { produce(); });
        } catch (const std::system_error& error) {
            throw Error(fmt::format("cannot start {} threads: {}", count, error.what()));
        }
    }

    void consume() {
        for (bool more = true; more;) {
            {
                std::unique_lock lock(mutex_);
                has_results_.wait_for(lock, longest_pause, [this] { return called_; });
                called_ = false;
            }
            more = consume_burst();
            work_.pause();
        }
    }

private:
    struct Slot {
        std::atomic<bool> ready;
        std::exception_ptr error;
    };

    void produce() {
        for (std::int64_t item = next_++; item < work_.count && await_room(item); item = next_++) {
            Slot& slot = slots_[item % work_.window];
            try {
                work_.produce(item);
            } catch (...) {
                slot.error = std::current_exception();
            }
            slot.ready.store(true, std::memory_order_release);
            if ((item + 1) % items_per_burst == 0) call_consumer();
        }
        call_consumer();
    }

    /// Returns false if the work is given up.
    bool await_room(std::int64_t item) {
        const auto may_go_on = [&] { return stopping_ || item < consumed_ + work_.window; };
        if (!may_go_on()) {
            call_consumer();
            std::unique_lock lock(mutex_);
            has_room_.wait(lock, may_go_on);
        }
        return !stopping_;
    }

    void call_consumer() {
        const std::lock_guard lock(mutex_);
        called_ = true;
        has_results_.notify_one();
    }

    bool consume_burst() {
        std::int64_t item = consumed_;
        for (; item < work_.count; ++item) {
            Slot& slot = slots_[item % work_.window];
            if (!slot.ready.exchange(false, std::memory_order_acquire)) break;
            if (slot.error) std::rethrow_exception(slot.error);
            if (!work_.consume(item)) return false;
        }
        const std::lock_guard lock(mutex_);
        consumed_ = item;
        has_room_.notify_all();
        return item < work_.count;
    }

    const OrderedWork& work_;
    std::vector<Slot> slots_;
    std::vector<std::thread> threads_;
    std::atomic<std::int64_t> next_ = 0;
    std::atomic<std::int64_t> consumed_ = 0;
    std::atomic<bool> stopping_ = false;
    std::mutex mutex_;
    std::condition_variable has_room_;
    std::condition_variable has_results_;
    bool called_ = false;
};

}  // namespace

std::int32_t thread_count(const Execution& execution) {
    if (execution.threads < 0 || execution.threads > max_threads) {
        throw Error(fmt::format("threads: {} is not from 1 to {}", execution.threads, max_threads));
    }
    if (execution.threads > 0) return execution.threads;
    return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, max_threads);
}

void run_in_order(const OrderedWork& work, std::int32_t threads) {
    if (work.count == 0) return;
    Workers workers(work);
    workers.start(std::min<std::int64_t>(threads, work.count));
    workers.consume();
}

}  // namespace stagesim
