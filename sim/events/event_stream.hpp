#pragma once

#include <array>
#include <span>
#include <vector>

#include "events/fingerprint.hpp"
#include "stagesim/events.hpp"

namespace stagesim {

/// For the one observer that watches every run. It is handed the two events that it needs of each
/// task as they are, since building a Record costs more than counting them.
class TaskCounter {
public:
    virtual ~TaskCounter() = default;
    virtual void count(EventId id, Instant t, EventId cause, const TaskLaunched& launched) = 0;
    virtual void count(EventId id, Instant t, EventId cause, const TaskEnded& ended) = 0;
};

/// Numbers a run's events, stamps them with time and cause, hashes them and shows them to
/// observers. A Record is built only for a type that someone watches.
class EventStream {
public:
    void subscribe(Observer& observer);
    void count_tasks_with(TaskCounter& counter) { counter_ = &counter; }

    [[nodiscard]] Instant now() const { return now_; }
    void set_now(Instant now) { now_ = now; }

    /// The event that those emitted next are put down to.
    [[nodiscard]] EventId cause() const { return cause_; }
    void set_cause(EventId cause) { cause_ = cause; }

    template <class Type>
    [[gnu::always_inline]] EventId emit(const Type& event) {
        const EventId id{count()};
        fingerprint_.add(now_, cause_, event);
        last_event_time_ = now_;
        if constexpr (requires { counter_->count(id, now_, cause_, event); }) {
            if (counter_ != nullptr) counter_->count(id, now_, cause_, event);
        }
        // The copy lets an unwatched event stay in registers.
        if (watched_[event_type<Type>]) publish(id, Type(event));
        return id;
    }

    /// Emits the event and makes it the cause of what follows.
    template <class Type>
    [[gnu::always_inline]] EventId emit_cause(const Type& event) {
        return cause_ = emit(event);
    }

    /// Passes on an event that was read from a trace.
    void replay(const Record& record);

    [[nodiscard]] Instant last_event_time() const { return last_event_time_; }
    [[nodiscard]] std::int64_t count() const { return fingerprint_.count(); }
    [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_.value(); }

private:
    template <class Type>
    [[gnu::noinline]] void publish(EventId id, Type&& event) {
        constexpr std::size_t type = event_type<Type>;
        const Record record{id, now_, cause_,
                            Event{std::in_place_index<type>, std::forward<Type>(event)}};
        for (Observer* observer : observers_of(type)) observer->observe(record);
    }

    [[nodiscard]] std::span<Observer* const> observers_of(std::size_t type) const {
        return {observers_.data() + starts_[type], observers_.data() + starts_[type + 1]};
    }

    Instant now_;
    Instant last_event_time_;
    EventId cause_ = EventId::none;
    EventTypes watched_;
    TaskCounter* counter_ = nullptr;
    std::vector<Observer*> observers_;  ///< Those of each type in turn, from `starts_[type]`.
    std::array<std::uint32_t, event_type_count + 1> starts_{};
    Fingerprint fingerprint_;
};

/// Changes the stream's cause until the end of the scope.
class CauseScope {
public:
    CauseScope(EventStream& events, EventId cause) : events_(events), outer_(events.cause()) {
        events.set_cause(cause);
    }
    CauseScope(const CauseScope&) = delete;
    CauseScope& operator=(const CauseScope&) = delete;
    ~CauseScope() { events_.set_cause(outer_); }

private:
    EventStream& events_;
    EventId outer_;
};

}  // namespace stagesim
