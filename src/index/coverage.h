// Which elements of a block have been written.
#pragma once

#include "base/function_ref.h"
#include "index/selection.h"

namespace zarr::core {

// The smallest box that holds a selection which is not empty, as it lies in a C-order block.
Selection bounding_box(const Selection& selection, ShapeView shape, size_t element_bytes);

class Coverage {
 public:
  explicit Coverage(const Shape& shape);

  static size_t bytes_for(ShapeView shape) { return element_count(shape) / 8 + sizeof(uint64_t); }

  void add(const Selection& selection);

  int64_t count() const { return count_; }
  // The bounding box of all that was added.
  Selection box(size_t element_bytes) const;

  // Calls visit(first, count) for each run of the selection's elements that were never added, by their
  // places in the block.
  void visit_gaps(const Selection& selection, FunctionRef<void(int64_t, int64_t)> visit) const;

 private:
  void mark(int64_t first, int64_t count);
  int64_t find(bool marked, int64_t from, int64_t end) const;

  Shape shape_;
  Shape low_;
  Shape high_;
  std::vector<uint64_t> words_;
  int64_t count_ = 0;
};

}  // namespace zarr::core
