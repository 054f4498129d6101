// Changing an array's shape.
#pragma once

#include "tree/array.h"

namespace zarr::core {

// What it adds holds the fill value, unless the array has the mark below.
void resize_array(Array& array, const Shape& shape);
// For the array's only writer, which has stored all that the longer shape shows. It clears nothing.
void lengthen_written_array(Array& array, const Shape& shape);
// Marks a stored array whose workers write past the end of `axis`, for a resize to show. A dataset's steps
// are shown by a commit, and get no mark.
void mark_written_ahead(Array& array, size_t axis);

}  // namespace zarr::core
