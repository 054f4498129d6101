// Boxes of elements in C order.
#pragma once

#include "cli/handles.h"

namespace zarrctl::netcdf {

struct Box {
  Shape start;
  Shape count;

  size_t elements() const { return static_cast<size_t>(element_count(count)); }
  // The part that lies in an array of this shape.
  Box within(const Shape& shape) const;
};

// Steps through a grid in C order, and returns false after its last position.
bool advance(Shape& index, const Shape& grid);

Shape grid_of(const Shape& shape, const Shape& chunks);
Box chunk_at(const Shape& index, const Shape& chunks);

// Calls visit(in_part, in_whole, length) for each run of `part` that is contiguous in `whole` too.
template <class Visit>
void for_each_run(const Box& part, const Box& whole, Visit visit) {
  if (part.elements() == 0) return;
  Shape rows = part.count;
  size_t length = 1;
  for (size_t axis = rows.size(); axis-- > 0;) {
    length *= static_cast<size_t>(rows[axis]);
    rows[axis] = 1;
    if (part.count[axis] != whole.count[axis]) break;
  }
  Shape row(rows.size());
  size_t in_part = 0;
  do {
    int64_t in_whole = 0;
    for (size_t axis = 0; axis < row.size(); ++axis)
      in_whole = in_whole * whole.count[axis] + part.start[axis] - whole.start[axis] + row[axis];
    visit(in_part, static_cast<size_t>(in_whole), length);
    in_part += length;
  } while (advance(row, rows));
}

}  // namespace zarrctl::netcdf
