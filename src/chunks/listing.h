// Finds an array's stored chunks by listing its store.
#pragma once

#include "chunks/array_snapshot.h"

namespace zarr::core {

struct ListedKey {
  std::string key;
  std::optional<Shape> chunk;  // empty if it belongs to none
  int64_t bytes;               // -1 if not asked for
  // A folder in the chunk's place, or a file or a broken link in that of its folder. Opening the chunk
  // tells the fault.
  bool is_in_the_way;
};

// Everything below the array, in no order.
void walk_array_keys(const ArraySnapshot& array, bool with_sizes, FunctionRef<void(const ListedKey&)> visit);

// Calls visit(index, stored bytes) for each stored chunk of the grid, in no order. The bytes are -1
// unless `with_sizes`. Throws if something is in the way of one, since it must not pass for absent.
void visit_stored_chunks(const ArraySnapshot& array, bool with_sizes,
                         FunctionRef<void(const Shape&, int64_t)> visit);

}  // namespace zarr::core
