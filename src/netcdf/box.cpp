#include "netcdf/box.h"

#include <algorithm>

namespace zarrctl::netcdf {

Box Box::within(const Shape& shape) const {
  Box part = *this;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    part.count[axis] = std::min(count[axis], shape[axis] - start[axis]);
  return part;
}

bool advance(Shape& index, const Shape& grid) {
  for (size_t axis = index.size(); axis-- > 0;) {
    if (++index[axis] < grid[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

Shape grid_of(const Shape& shape, const Shape& chunks) {
  Shape grid;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    grid.push_back(shape[axis] == 0 ? 0 : (shape[axis] - 1) / chunks[axis] + 1);
  return grid;
}

Box chunk_at(const Shape& index, const Shape& chunks) {
  Box box{index, chunks};
  for (size_t axis = 0; axis < index.size(); ++axis) box.start[axis] *= chunks[axis];
  return box;
}

}  // namespace zarrctl::netcdf
