// Changing an array's shape.
#pragma once

#include "chunks/values.h"
#include "tree/array.h"

namespace zarr::core {

void resize_array(Array& array, const Shape& shape);

// Writes the values past the end of `axis`, and only then stores the longer shape.
void append_to_array(Array& array, int64_t axis, int64_t length, WriteInput& input,
                     const std::optional<Query::Strides>& strides = {});

// The two halves of a resize, for callers that order them across several arrays.

// Stores the length of one axis, and returns the document. `check` is given the stored length first.
Json store_length(Array& array, const ArraySnapshot& snapshot, size_t axis, int64_t length,
                  FunctionRef<void(int64_t)> check);

// Erases all that is stored past the end of `axis`, however far. A store that cannot list is searched
// up to `searched_length`, and on from there while it has chunks.
void clear_past_end(const ArraySnapshot& array, size_t axis, int64_t searched_length);

}  // namespace zarr::core
