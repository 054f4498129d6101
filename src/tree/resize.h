// Changing an array's shape.
#pragma once

#include "tree/array.h"

namespace zarr::core {

void resize_array(Array& array, const Shape& shape);

// The parts of a resize that the Appender shares.

// Keeps this process's other threads from changing the shape.
KeyLock lock_shape(const Array& array);
// Reads the metadata again, since another process may have changed the shape. Throws if this handle may not.
ArraySnapshot snapshot_for_reshaping(Array& array);
// Stores reshape(the stored shape) under the store's guard, and returns the new metadata.
Json store_shape(Array& array, const ArraySnapshot& snapshot, FunctionRef<Shape(Shape)> reshape);

}  // namespace zarr::core
