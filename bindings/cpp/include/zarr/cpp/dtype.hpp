// Element types, and the C++ types that stand for them.
#ifndef ZARR_CPP_DTYPE_HPP
#define ZARR_CPP_DTYPE_HPP

#include <complex>
#include <string>
#include <type_traits>

#include "zarr.h"

namespace zarr {

// Numbers convert to each other, and to the tick counts of times. A value that does not fit is an error.
enum class DType : zarr_dtype {
  stored = ZARR_STORED,  // for memory: the array's own type
  boolean = ZARR_BOOL,
  int8 = ZARR_INT8,
  int16 = ZARR_INT16,
  int32 = ZARR_INT32,
  int64 = ZARR_INT64,
  uint8 = ZARR_UINT8,
  uint16 = ZARR_UINT16,
  uint32 = ZARR_UINT32,
  uint64 = ZARR_UINT64,
  float16 = ZARR_FLOAT16,
  bfloat16 = ZARR_BFLOAT16,
  float32 = ZARR_FLOAT32,
  float64 = ZARR_FLOAT64,
  complex64 = ZARR_COMPLEX64,
  complex128 = ZARR_COMPLEX128,
  datetime64 = ZARR_DATETIME64,
  timedelta64 = ZARR_TIMEDELTA64,
  string = ZARR_STRING,
  bytes = ZARR_BYTES,
  fixed_bytes = ZARR_FIXED_BYTES,
  fixed_utf32 = ZARR_FIXED_UTF32,
  raw = ZARR_RAW,
  structure = ZARR_STRUCT,
};

namespace detail {

template <class T, class... Others>
inline constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

// Not the character types: the sign of a char differs between machines.
template <class T>
inline constexpr bool is_integer = is_one_of<T, signed char, short, int, long, long long, unsigned char,
                                             unsigned short, unsigned, unsigned long, unsigned long long>;

template <class T>
inline constexpr bool is_number =
    is_integer<T> || is_one_of<T, bool, float, double, std::complex<float>, std::complex<double>>;

template <class T>
inline constexpr bool is_string = std::is_same_v<T, std::string>;

template <class T>
constexpr DType find_dtype() {
  static_assert(is_number<T> || is_string<T>,
                "an element is a bool, an integer other than char, a float, a double, a std::complex of "
                "those two, or a std::string");
  if constexpr (is_integer<T>) {
    // By size, since std::int64_t is long on one system and long long on another.
    constexpr DType with_sign[] = {DType::int8, DType::int16, DType::int32, DType::int64};
    constexpr DType without_sign[] = {DType::uint8, DType::uint16, DType::uint32, DType::uint64};
    constexpr int place = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return std::is_signed_v<T> ? with_sign[place] : without_sign[place];
  } else if constexpr (std::is_same_v<T, bool>) {
    static_assert(sizeof(T) == 1);
    return DType::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, float> ? DType::float32 : DType::float64;
  } else if constexpr (is_string<T>) {
    return DType::string;
  } else {
    return std::is_same_v<T, std::complex<float>> ? DType::complex64 : DType::complex128;
  }
}

constexpr zarr_dtype code(DType dtype) { return static_cast<zarr_dtype>(dtype); }

}  // namespace detail

template <class T>
inline constexpr DType dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

}  // namespace zarr

#endif
