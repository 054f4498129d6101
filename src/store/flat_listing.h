// Listing a folder of a store that keeps its keys in one sorted map.
#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace zarr::core {

// size_of(value) gives the bytes of a mapped value.
template <class Map, class SizeOf>
std::vector<Entry> list_flat(const Map& keys, const std::string& folder, const SizeOf& size_of,
                             size_t most = SIZE_MAX) {
  const std::string prefix = prefix_of(folder);
  std::vector<Entry> entries;
  for (auto at = keys.lower_bound(prefix);
       at != keys.end() && at->first.starts_with(prefix) && entries.size() < most;) {
    const size_t slash = at->first.find('/', prefix.size());
    const std::string name = at->first.substr(prefix.size(), slash - prefix.size());
    if (slash == std::string::npos) {
      entries.push_back({name, false, static_cast<int64_t>(size_of(at->second))});
      ++at;
    } else {
      entries.push_back({name, true});
      at = keys.lower_bound(prefix + name + static_cast<char>('/' + 1));  // past all that is in it
    }
  }
  return entries;
}

}  // namespace zarr::core
