// The C++ type behind each numeric element type, and casts that tell whether a value fits.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/elements/data_type.h"
#include "base/elements/narrow_float.h"

namespace zarr::core {

// Any byte but 0 is true, so a stored byte is never an invalid bool.
struct Bool {
  uint8_t byte;
};

template <class Part>
struct Complex {
  Part real;
  Part imaginary;
};

template <class T>
constexpr bool is_narrow = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;
template <class T>
constexpr bool is_complex = std::is_same_v<T, Complex<float>> || std::is_same_v<T, Complex<double>>;

// Calls visit(T{}) for a real type.
template <class Visit>
decltype(auto) visit_real(Type code, const Visit& visit) {
  if (code == Type::float16) return visit(Float16{});
  if (code == Type::bfloat16) return visit(BFloat16{});
  if (code == Type::float32) return visit(float{});
  if (code == Type::float64) return visit(double{});
  throw Error(Kind::unsupported, "needs an integer or real type, not ", DataType(code).name());
}

// Calls visit(T{}) for an integer or real type. A time counts as int64.
template <class Visit>
decltype(auto) visit_number(Type code, const Visit& visit) {
  switch (code) {
    case Type::int8:
      return visit(int8_t{});
    case Type::int16:
      return visit(int16_t{});
    case Type::int32:
      return visit(int32_t{});
    case Type::int64:
    case Type::datetime:
    case Type::timedelta:
      return visit(int64_t{});
    case Type::uint8:
      return visit(uint8_t{});
    case Type::uint16:
      return visit(uint16_t{});
    case Type::uint32:
      return visit(uint32_t{});
    case Type::uint64:
      return visit(uint64_t{});
    default:
      return visit_real(code, visit);
  }
}

// As visit_number, and also for bool and complex.
template <class Visit>
decltype(auto) visit_numeric(Type code, const Visit& visit) {
  if (code == Type::boolean) return visit(Bool{});
  if (code == Type::complex64) return visit(Complex<float>{});
  if (code == Type::complex128) return visit(Complex<double>{});
  return visit_number(code, visit);
}

// The same value in a built-in type.
template <class T>
auto widen(T value) {
  if constexpr (is_narrow<T>) {
    return value.widen();
  } else if constexpr (std::is_same_v<T, Bool>) {
    return static_cast<uint8_t>(value.byte != 0);
  } else {
    return value;
  }
}

// Sets `to` and returns whether `from` fits: fractions are cut off, reals are rounded to nearest.
// Free of branches on the value, so that loops over it vectorise.
template <class From, class To>
bool cast_number(From from, To& to) {
  if constexpr (is_complex<From> && is_complex<To>) {
    const bool real_fits = cast_number(from.real, to.real);
    return cast_number(from.imaginary, to.imaginary) && real_fits;
  } else if constexpr (is_complex<From>) {
    return cast_number(from.real, to) && from.imaginary == 0;
  } else if constexpr (is_complex<To>) {
    to.imaginary = 0;
    return cast_number(from, to.real);
  } else if constexpr (!std::is_arithmetic_v<From>) {
    return cast_number(widen(from), to);
  } else if constexpr (std::is_same_v<To, Bool>) {
    to.byte = from != 0;
    return from == 0 || from == 1;
  } else if constexpr (is_narrow<To>) {
    to = To::from(static_cast<double>(from));
    return (to.bits & 0x7fff) != To::infinity || std::isinf(static_cast<double>(from));
  } else if constexpr (std::is_same_v<From, double> && std::is_same_v<To, float>) {
    to = static_cast<float>(from);
    const bool became_infinite = std::abs(to) == std::numeric_limits<float>::infinity();
    const bool was_infinite = std::abs(from) == std::numeric_limits<double>::infinity();
    return became_infinite == was_infinite;
  } else if constexpr (std::is_floating_point_v<To>) {
    to = static_cast<To>(from);
    return true;
  } else if constexpr (std::is_floating_point_v<From>) {
    constexpr auto lowest = static_cast<From>(std::numeric_limits<To>::min());
    constexpr auto past_highest = static_cast<From>(To{1} << (std::numeric_limits<To>::digits - 1)) * 2;
    const bool fits = from - lowest > -1 && from < past_highest;
    to = static_cast<To>(fits ? from : 0);
    return fits;
  } else {
    to = static_cast<To>(+from);
    return std::in_range<To>(from);
  }
}

template <class T>
std::string number_text(T value) {
  if constexpr (is_complex<T>) {
    return concat('(', value.real, ", ", value.imaginary, ')');
  } else {
    return concat(widen(value));
  }
}

}  // namespace zarr::core
