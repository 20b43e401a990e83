#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace stagesim {

/// First in, first out, in one buffer that is used round and round. Items are found by their serial
/// number, which counts all that were ever pushed.
template <class Item>
class Ring {
public:
    [[nodiscard]] bool empty() const { return begin_ == end_; }
    [[nodiscard]] std::size_t size() const { return end_ - begin_; }
    [[nodiscard]] std::size_t begin_serial() const { return begin_; }
    [[nodiscard]] std::size_t end_serial() const { return end_; }
    [[nodiscard]] bool holds(std::size_t serial) const { return serial - begin_ < size(); }

    Item& operator[](std::size_t serial) { return items_[serial & mask_]; }
    const Item& operator[](std::size_t serial) const { return items_[serial & mask_]; }
    Item& front() { return (*this)[begin_]; }

    /// Makes room for one more, which the caller fills in.
    [[gnu::always_inline]] Item& push() {
        if (size() > mask_) [[unlikely]]
            grow();
        return (*this)[end_++];
    }
    /// The item stays readable until the next push.
    void pop() { ++begin_; }

private:
    [[gnu::noinline]] void grow() {
        std::vector<Item> larger(2 * items_.size());
        const std::size_t mask = larger.size() - 1;
        for (std::size_t serial = begin_; serial < end_; ++serial) {
            larger[serial & mask] = (*this)[serial];
        }
        items_ = std::move(larger);
        mask_ = mask;
    }

    std::vector<Item> items_ = std::vector<Item>(32);  // Its size is a power of two.
    std::size_t mask_ = items_.size() - 1;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

}  // namespace stagesim
