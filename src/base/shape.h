// Shapes, and arithmetic on sizes that refuses to overflow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"

namespace zarr::core {

constexpr size_t max_rank = 32;

using Shape = std::vector<int64_t>;
using ShapeView = std::span<const int64_t>;

template <class Integer>
Integer checked_add(Integer a, Integer b) {
  Integer sum;
  if (__builtin_add_overflow(a, b, &sum)) throw Error(Kind::limit, a, " + ", b, " overflows 64 bits");
  return sum;
}

template <class Integer>
Integer checked_multiply(Integer a, Integer b) {
  Integer product;
  if (__builtin_mul_overflow(a, b, &product)) throw Error(Kind::limit, a, " x ", b, " overflows 64 bits");
  return product;
}

template <class Integer>
constexpr Integer divide_up(Integer count, Integer unit) {
  return count / unit + (count % unit != 0 ? 1 : 0);
}

inline void require_same_rank(size_t given, size_t rank) {
  if (given != rank)
    throw Error(Kind::invalid_argument, "rank ", given, " was given, but the array has rank ", rank);
}

inline void require_axis(int64_t axis, size_t rank) {
  if (axis < 0 || static_cast<size_t>(axis) >= rank)
    throw Error(Kind::invalid_argument, "there is no axis ", axis, " at rank ", rank);
}

inline void require_no_negative(ShapeView shape) {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t length) { return length < 0; }))
    throw Error(Kind::invalid_argument, "the shape ", shape, " has a negative length");
}

inline int64_t element_count(ShapeView shape) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  int64_t count = 1;
  for (const int64_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) {
      throw Error(Kind::limit, "the size of shape ", shape, " overflows 64 bits");
    }
  }
  return count;
}

inline size_t byte_count(ShapeView shape, size_t element_bytes) {
  return checked_multiply(element_count(shape), static_cast<int64_t>(element_bytes));
}

inline Shape moved_by(Shape position, ShapeView distance) {
  for (size_t axis = 0; axis < position.size(); ++axis) position[axis] += distance[axis];
  return position;
}

// The distance in bytes along each axis of a C-order block. All 0 for an empty one.
inline Shape c_strides(ShapeView shape, size_t element_bytes) {
  Shape strides(shape.size());
  auto stride = static_cast<int64_t>(byte_count(shape, element_bytes) == 0 ? 0 : element_bytes);
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

}  // namespace zarr::core
