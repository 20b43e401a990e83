#pragma once

#include <algorithm>
#include <vector>

namespace stagesim {

/// Hands out objects that never move, and reuses those given back, last first, while they are
/// still in the cache. A reused object keeps its old contents, and so its buffers.
template <class Object>
class Recycler {
public:
    Object& take() {
        if (spare_count_ == 0) [[unlikely]]
            grow();
        return *spare_[--spare_count_];
    }

    void give_back(Object& object) { spare_[spare_count_++] = &object; }

private:
    [[gnu::noinline]] void grow() {
        std::vector<Object>& block =
            blocks_.emplace_back(std::clamp<std::size_t>(spare_.size(), 16, 4096));
        spare_.resize(spare_.size() + block.size());
        for (auto object = block.rbegin(); object != block.rend(); ++object) give_back(*object);
    }

    std::vector<std::vector<Object>> blocks_;
    std::vector<Object*> spare_;  ///< Has room for all objects.
    std::size_t spare_count_ = 0;
};

}  // namespace stagesim
