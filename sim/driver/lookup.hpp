#pragma once

namespace stagesim::scheduler {

/// The value of a key in a map, or null.
template <class Map>
const typename Map::mapped_type* lookup(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

}  // namespace stagesim::scheduler
