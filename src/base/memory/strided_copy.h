// Copies a block of elements between any two strided layouts.
#pragma once

#include <vector>

#include "base/elements/converter.h"

namespace zarr::core {

// One axis of a copy. Strides are in bytes, and may be negative; `from` may be 0.
struct Stride {
  int64_t count;
  int64_t from;
  int64_t to;
};

// Planned once, run for any number of blocks.
class StridedCopy {
 public:
  // `element_bytes` is the size at the source. `converter` may be null.
  StridedCopy(std::vector<Stride> axes, size_t element_bytes, const Converter* converter);

  void run(const Byte* from, Byte* to) const { walk(0, from, to); }

  bool is_one_plain_element() const { return outer_.empty() && row_.count == 1 && converter_ == nullptr; }

 private:
  void walk(size_t axis, const Byte* from, Byte* to) const;
  void copy_tiles(const Byte* from, Byte* to) const;
  void transpose_tiles(const Byte* from, Byte* to) const;
  void copy_row(const Byte* from, Byte* to, int64_t count) const;
  void convert_scattered_row(const Byte* from, Byte* to, int64_t count) const;

  std::vector<Stride> outer_;
  Stride across_{1, 0, 0};  // in a transpose, the axis along which the source is densest
  Stride row_{1, 0, 0};     // the axis along which the target is densest
  int64_t from_bytes_;
  int64_t to_bytes_;
  const Converter* converter_;
};

// Calls visit(size) with `bytes` as a compile-time constant where it is a usual element size, so that
// a memcpy of that size becomes one move.
template <class Visit>
void with_element_size(size_t bytes, const Visit& visit) {
  switch (bytes) {
    case 1:
      return visit(std::integral_constant<size_t, 1>());
    case 2:
      return visit(std::integral_constant<size_t, 2>());
    case 4:
      return visit(std::integral_constant<size_t, 4>());
    case 8:
      return visit(std::integral_constant<size_t, 8>());
    case 16:
      return visit(std::integral_constant<size_t, 16>());
    default:
      return visit(bytes);
  }
}

// Repeats `element` over all of `to`.
void fill_elements(MutableBytes to, Bytes element);

// Whether all elements equal `element`: bit for bit, or for strings by their text.
bool all_equal(Bytes elements, Bytes element, const DataType& type);

}  // namespace zarr::core
