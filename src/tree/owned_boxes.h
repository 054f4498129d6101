// Reading and writing for a process that has stored chunks to itself, while others on its cores have theirs.
#pragma once

#include "index/query.h"
#include "tree/array.h"

namespace zarr::core {

struct OwnedBox {
  Query query;
  Byte* elements;  // in the array's type, and in C order
};

// The threads for one of `sharers` processes on the same cores. A number that the user chose is kept.
size_t share_of_threads(const Settings& settings, size_t sharers);

// Has the next of the two calls below first store what ordinary writes leave pending: those chunks may be
// another's to write.
void note_unowned_write(const ArraySnapshot& array);

// Also empties the array's cache, since other owners write at the same time.
void write_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers);

// Never from the cache, which misses what other owners wrote.
void read_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers, bool to_update);

// Stores what is pending within `folder`, and forgets the cached chunks that other owners may be storing.
void flush_owned(Hierarchy& hierarchy, const std::string& folder);

}  // namespace zarr::core
