// Which elements of a block are wanted, and where each lies in memory.
#pragma once

#include <vector>

#include "base/shape.h"

namespace zarr::core {

struct Pick {
  int64_t position;
  int64_t offset;  // in memory, in bytes
};

// The positions along one axis: a range, or borrowed picks. They never fall: a backwards range has a
// negative stride instead, and a list is sorted, with repeats in the order given.
struct Axis {
  int64_t count = 0;
  int64_t first = 0;  // with picks, what is added to each position
  int64_t step = 1;
  int64_t stride = 0;
  const Pick* picks = nullptr;

  int64_t position(int64_t i) const { return first + (picks != nullptr ? picks[i].position : i * step); }
  int64_t offset(int64_t i) const { return picks != nullptr ? picks[i].offset : i * stride; }
  // How many of the positions lie below `limit`.
  int64_t count_below(int64_t limit) const;
  bool is_dense() const { return picks == nullptr && (step == 1 || count == 1); }
};

struct Selection {
  std::vector<Axis> axes;
  int64_t offset = 0;  // in memory, added to those of the axes
  // Point i is pick i of every axis, in no order, and lies at the offset of any one of them.
  // Otherwise every combination of the axes' positions is selected.
  bool pointwise = false;

  // All of a block, laid out in C order.
  static Selection whole(ShapeView shape, size_t element_bytes);

  // Keeps `kept` of an axis's positions, from number `begin` on.
  void narrow(size_t axis_number, int64_t begin, int64_t kept);

  int64_t count() const;
  // Whether every position below `extent` is surely selected.
  bool covers(ShapeView extent) const;
  // Whether it is all of a block, laid out in C order from `offset`.
  bool is_whole(ShapeView shape, size_t element_bytes) const;
};

}  // namespace zarr::core
