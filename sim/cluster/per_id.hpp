#pragma once

#include <vector>

#include "stagesim/ids.hpp"

namespace stagesim {

/// A vector indexed by one kind of id.
template <class Id, class Value>
class PerId {
public:
    PerId() { values_.reserve(8); }
    explicit PerId(std::size_t count) : values_(count) {}

    Value& operator[](Id id) { return values_[index_of(id)]; }
    const Value& operator[](Id id) const { return values_[index_of(id)]; }

    /// Grows to hold `id`, which may move the other values.
    Value& make(Id id) {
        if (!holds(id)) values_.resize(index_of(id) + 1);
        return (*this)[id];
    }

    [[nodiscard]] bool holds(Id id) const { return index_of(id) < values_.size(); }
    [[nodiscard]] Id next_id() const { return id_at<Id>(values_.size()); }

private:
    std::vector<Value> values_;
};

template <class Value>
using PerExecutor = PerId<ExecutorId, Value>;

}  // namespace stagesim
