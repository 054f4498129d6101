// Where the cells of a field lie in the caller's buffer. Nothing here allocates unless it throws.
#pragma once

#include <array>

#include "base/bytes.h"
#include "base/function_ref.h"
#include "base/shape.h"

namespace zarr::core {

// A block of cells, which count in C order.
struct CellBlock {
  ShapeView shape;
  ShapeView stride_bytes;
  int64_t offset_bytes = 0;
};

// Returns the number of its cells. Throws Kind::invalid_argument if they leave a buffer of `bytes`.
size_t checked_cell_count(const CellBlock& block, size_t element_bytes, size_t bytes);

// Calls visit(offset, count, stride) for each row of a checked block, in order. Rows that follow each other
// evenly are one.
void for_each_row(const CellBlock& block, FunctionRef<void(int64_t, size_t, int64_t)> visit);

}  // namespace zarr::core
