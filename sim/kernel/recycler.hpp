#pragma once

#include <deque>
#include <vector>

namespace stagesim {

/// Hands out objects that never move, and reuses those given back, last first, while they are
/// still in the cache. A reused object keeps its old contents, and so its buffers.
template <class Object>
class Recycler {
public:
    Object& take() {
        if (spare_.empty()) [[unlikely]]
            return objects_.emplace_back();
        Object* object = spare_.back();
        spare_.pop_back();
        return *object;
    }

    void give_back(Object& object) { spare_.push_back(&object); }

private:
    std::deque<Object> objects_;
    std::vector<Object*> spare_;
};

}  // namespace stagesim
