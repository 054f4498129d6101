// What resizing and appending share.
#pragma once

#include "tree/array.h"

namespace zarr::core {

// Keeps this process's other threads from changing the shape.
inline KeyLock lock_shape(const Array& array) { return array.store().lock(array.path() + "//shape"); }

// Throws if this handle may not change the array's shape.
void require_reshapable(Array& array);

// Gives an array's metadata the shape reshape(the one that it has).
void reshape_document(Json& document, const Layout& layout, FunctionRef<Shape(Shape)> reshape);

}  // namespace zarr::core
