// Changing an array's shape.
#pragma once

#include "node/array.h"
#include "node/values.h"

namespace zarr::core {

void resize_array(Array& array, const Shape& shape);

// Writes the values past the end of `axis`, and only then stores the longer shape.
void append_to_array(Array& array, int64_t axis, int64_t length, Supply& supply);

}  // namespace zarr::core
