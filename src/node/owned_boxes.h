// Reading and writing for a process that has stored chunks to itself, while others on its cores have theirs.
#pragma once

#include "index/query.h"
#include "node/array.h"

namespace zarr::core {

struct OwnedBox {
  Query query;
  Byte* elements;  // in the array's type, and in C order
};

// The threads for one of `sharers` processes on the same cores. A number that the user chose is kept.
size_t share_of_threads(const Settings& settings, size_t sharers);

void write_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers);

// Never from the cache, which misses what other owners wrote.
void read_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers, bool to_update);

}  // namespace zarr::core
