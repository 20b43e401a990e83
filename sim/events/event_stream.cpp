#include "events/event_stream.hpp"

namespace stagesim {

void EventStream::subscribe(Observer& observer) {
    subscriptions_.push_back({&observer, observer.interests()});
    watched_ |= subscriptions_.back().types;
}

void EventStream::replay(const Record& record) {
    ++count_;
    fingerprint_.add(record);
    publish(record);
}

void EventStream::publish(const Record& record) {
    for (const Subscription& subscription : subscriptions_) {
        if (subscription.types[record.event.index()]) subscription.observer->observe(record);
    }
}

}  // namespace stagesim
