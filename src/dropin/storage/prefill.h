// Writes netCDF's fill value where an array's own is another.
#pragma once

#include "chunks/chunk_io.h"
#include "dropin/storage/storage.h"

namespace zarr::core::dropin {

// It fills as late as it can, so that records which the program writes whole are written once. The snapshots
// have the variable's present shape.
//
// Invariant: the elements within `filled_` hold the fill value, or what the program has written.
class Prefill {
 public:
  // `filled` is empty if no element is.
  Prefill(std::string element, std::optional<Shape> filled, size_t leading_axis)
      : element_(std::move(element)), filled_(std::move(filled)), leading_axis_(leading_axis) {}

  // Runs `write`, which writes the slab, after filling all up to it.
  void around(const ArraySnapshot& array, const Slab& slab, FunctionRef<void()> write);
  void fill_all(const ArraySnapshot& array) { fill_to(array, array.layout->metadata.shape); }
  // For elements that others have written, or filled.
  void take_as_filled(const ArraySnapshot& array) { filled_ = array.layout->metadata.shape; }

 private:
  void fill_to(const ArraySnapshot& array, const Shape& shape);

  std::string element_;
  std::optional<Shape> filled_;
  size_t leading_axis_;
};

}  // namespace zarr::core::dropin
