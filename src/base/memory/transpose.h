// Turning rows into columns, a square of vectors at a time.
#pragma once

#include "base/bytes.h"

namespace zarr::core {

// Element j of row i of `from` becomes element i of row j of `to`. Each row is contiguous, and the strides
// are the bytes from one to the next.
void transpose(const Byte* from, int64_t from_stride, Byte* to, int64_t to_stride, int64_t rows,
               int64_t columns, size_t element_bytes);

}  // namespace zarr::core
