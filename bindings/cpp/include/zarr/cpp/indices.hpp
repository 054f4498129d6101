// Positions and lengths, from integers of any type.
#ifndef ZARR_CPP_INDICES_HPP
#define ZARR_CPP_INDICES_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/error.hpp"

namespace zarr {

using Shape = std::vector<std::int64_t>;

// A parameter that takes an integer of any type, so that braces can mix int and std::size_t.
class Index {
 public:
  template <class T, std::enable_if_t<detail::is_integer<T>, int> = 0>
  Index(T value) : value_(static_cast<std::int64_t>(value)) {
    if (std::is_unsigned_v<T> && value_ < 0) {
      detail::refuse(std::to_string(value) + " is too large for a position or a length");
    }
  }

  operator std::int64_t() const noexcept { return value_; }

 private:
  std::int64_t value_;
};

// A parameter that takes integers in braces, or any container of integers.
class Indices {
 public:
  Indices() = default;
  Indices(std::initializer_list<Index> values) : values_(values.begin(), values.end()) {}

  template <class Container, class T = std::decay_t<decltype(*std::begin(std::declval<const Container&>()))>,
            std::enable_if_t<detail::is_integer<T>, int> = 0>
  Indices(const Container& values) {
    for (const T value : values) values_.push_back(Index(value));
  }

  const Shape& values() const noexcept { return values_; }

 private:
  Shape values_;
};

namespace detail {

// A count that is too large stays too large, for the library to refuse.
template <class Container>
std::int32_t rank_of(const Container& axes) {
  return static_cast<std::int32_t>(
      std::min<std::size_t>(axes.size(), std::numeric_limits<std::int32_t>::max()));
}

// Calls a function whose last arguments are a rank and that many values to fill in.
template <class Function, class... Arguments>
Shape get_shape(std::int32_t rank, Function function, Arguments... arguments) {
  Shape out(static_cast<std::size_t>(rank));
  check(function(arguments..., rank, out.data()));
  return out;
}

inline std::string describe(const Shape& shape) {
  std::string text;
  for (const auto length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

// The bytes in `count` elements. A negative count is a distance backwards.
inline std::int64_t to_bytes(std::int64_t count, std::size_t element_bytes) {
  const auto width = static_cast<std::int64_t>(element_bytes);
  const std::int64_t most = std::numeric_limits<std::ptrdiff_t>::max() / std::max<std::int64_t>(width, 1);
  if (count > most || count < -most)
    refuse(std::to_string(count) + " elements are more than memory can hold");
  return count * width;
}

// The number of elements in `shape`, if a buffer of them can exist.
inline std::size_t element_count(const Shape& shape, std::size_t element_bytes) {
  for (const auto length : shape) {
    if (length < 0) refuse("the shape " + describe(shape) + " has a negative length");
  }
  if (std::count(shape.begin(), shape.end(), 0) != 0) return 0;
  const auto most = std::numeric_limits<std::ptrdiff_t>::max() / static_cast<std::int64_t>(element_bytes);
  std::int64_t count = 1;
  for (const auto length : shape) {
    if (length > most / count) {
      throw Error(ErrorKind::limit, "the shape " + describe(shape) + " is more than memory can hold");
    }
    count *= length;
  }
  return static_cast<std::size_t>(count);
}

}  // namespace detail
}  // namespace zarr

#endif
