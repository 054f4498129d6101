// Removes what an array stores outside a part of it, so that growing shows the fill value.
#pragma once

#include "chunks/array_snapshot.h"

namespace zarr::core {

struct Clearing {
  Shape before;   // what may hold other values
  Shape kept;     // what keeps them
  Shape visible;  // the array's shape afterwards
};

// Gives the elements that are not kept the fill value. Without `may_list` each chunk is tried.
void clear_outside(const ArraySnapshot& array, const Clearing& clearing, bool may_list);

// Where a filter could not store the fill value past the edge, growing to `shape` must store it now, or fail.
void clear_padding(const ArraySnapshot& array, const Shape& shape);

// Before the array takes `shape`: clears what a killed append or another library's shrinking has left outside
// `kept`, and would then show. It changes no chunk that shows only the fill value there.
void clear_uncovered(ArraySnapshot array, const Shape& kept, const Shape& shape);

// Erases all that is stored past the end of `axis`, however far. A store that cannot list is searched
// up to `searched_length`, and on from there while it has chunks.
void clear_past_end(const ArraySnapshot& array, size_t axis, int64_t searched_length);

}  // namespace zarr::core
