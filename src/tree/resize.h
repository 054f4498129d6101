// Changing an array's shape.
#pragma once

#include "tree/array.h"

namespace zarr::core {

// What it adds holds the fill value, unless the array has the mark below.
void resize_array(Array& array, const Shape& shape);
// Marks a stored array whose workers write past the end of `axis`, for a resize to show. A dataset's steps
// are shown by a commit, and get no mark.
void mark_written_ahead(Array& array, size_t axis);

// The parts of a resize that the Appender shares.

// Keeps this process's other threads from changing the shape.
KeyLock lock_shape(const Array& array);
// Reads the metadata again, since another process may have changed the shape. Throws if this handle may not.
ArraySnapshot snapshot_for_reshaping(Array& array);
// Stores reshape(the stored shape) under the store's guard, and returns the new metadata.
Json store_shape(Array& array, const ArraySnapshot& snapshot, FunctionRef<Shape(Shape)> reshape);

}  // namespace zarr::core
