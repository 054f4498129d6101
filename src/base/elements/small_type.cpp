#include "base/elements/small_type.h"

#include "base/elements/narrow_float.h"

namespace zarr::core {
namespace {

using Specials = SmallType::Specials;

constexpr SmallType small_types[] = {
    {"int2", Type::int8, 2},
    {"int4", Type::int8, 4},
    {"uint2", Type::uint8, 2},
    {"uint4", Type::uint8, 4},
    {"float4_e2m1fn", Type::float32, 4, 1, 1},
    {"float6_e2m3fn", Type::float32, 6, 3, 1},
    {"float6_e3m2fn", Type::float32, 6, 2, 3},
    {"float8_e3m4", Type::float32, 8, 4, 3, Specials::ieee},
    {"float8_e4m3", Type::float32, 8, 3, 7, Specials::ieee},
    {"float8_e4m3b11fnuz", Type::float32, 8, 3, 11, Specials::nan_is_negative_zero},
    {"float8_e4m3fn", Type::float32, 8, 3, 7, Specials::nan_is_highest},  // TensorStore's
    {"float8_e4m3fnuz", Type::float32, 8, 3, 8, Specials::nan_is_negative_zero},
    {"float8_e5m2", Type::float32, 8, 2, 15, Specials::ieee},
    {"float8_e5m2fnuz", Type::float32, 8, 2, 16, Specials::nan_is_negative_zero},
    {"float8_e8m0fnu", Type::float32, 8, 0, 127, Specials::only_powers},
    // These two serve only as the parts of complex numbers.
    {"float16", Type::float32, 16, 10, 15, Specials::ieee},
    {"bfloat16", Type::float32, 16, 7, 127, Specials::ieee},
};

unsigned sign_bit(const SmallType& type) {
  return type.specials == Specials::only_powers ? 0 : 1U << (type.bits - 1);
}

// Of a real.
unsigned highest_finite_code(const SmallType& type) {
  const unsigned all_ones = ((1U << type.bits) - 1) & ~sign_bit(type);
  if (type.specials == Specials::ieee) return all_ones - (1U << type.mantissa_bits);
  const bool is_nan = type.specials == Specials::nan_is_highest || type.specials == Specials::only_powers;
  return is_nan ? all_ones - 1 : all_ones;
}

std::optional<unsigned> nan_code(const SmallType& type) {
  if (type.specials == Specials::none) return std::nullopt;
  const unsigned quiet_bit = type.specials == Specials::ieee ? 1U << (type.mantissa_bits - 1) : 0;
  return highest_finite_code(type) + 1 + quiet_bit;
}

size_t count_parts(const DataType& type, size_t count) { return type.is_complex() ? 2 * count : count; }

}  // namespace

double SmallType::lowest() const {
  if (in_memory == Type::uint8 || specials == Specials::only_powers) return value_of(0);
  return in_memory == Type::int8 ? -highest() - 1 : -highest();
}

double SmallType::highest() const {
  if (in_memory == Type::float32) return value_of(highest_finite_code(*this));
  return (1 << (in_memory == Type::int8 ? bits - 1 : bits)) - 1;
}

double SmallType::value_of(unsigned code) const {
  code &= (1U << bits) - 1;
  if (in_memory == Type::uint8) return code;
  const bool is_negative = (code & sign_bit(*this)) != 0;
  if (in_memory == Type::int8) return static_cast<int>(code) - (is_negative ? 1 << bits : 0);

  const unsigned size = code & ~sign_bit(*this);
  const unsigned past_finite = highest_finite_code(*this) + 1;
  if (specials == Specials::ieee && size == past_finite) return is_negative ? -HUGE_VAL : HUGE_VAL;
  if (size >= past_finite || code == nan_code(*this)) return std::numeric_limits<double>::quiet_NaN();
  if (specials == Specials::only_powers) return power_of_two(static_cast<int>(size) - bias);
  // Subnormal numbers have the spacing of the least normal ones, and no leading one.
  const unsigned steps_up = std::max(size >> mantissa_bits, 1U) - 1;
  const double value = (size - (steps_up << mantissa_bits)) *
                       power_of_two(least_exponent() + static_cast<int>(steps_up) - mantissa_bits);
  return is_negative ? -value : value;
}

std::optional<unsigned> SmallType::code_of(double value) const {
  if (std::isnan(value)) return nan_code(*this);
  if (in_memory != Type::float32) {
    if (value < lowest() || value > highest()) return std::nullopt;
    return static_cast<unsigned>(static_cast<int>(value)) & ((1U << bits) - 1);
  }
  const unsigned sign = std::signbit(value) ? sign_bit(*this) : 0;
  if (std::isinf(value) && specials == Specials::ieee) return sign | (highest_finite_code(*this) + 1);
  if (std::isinf(value) || (specials == Specials::only_powers && value < lowest())) return std::nullopt;

  const int exponent = std::ilogb(std::max(std::abs(value), power_of_two(least_exponent())));
  // The leading one of `units` adds itself to the exponent, and so does a carry.
  const auto units = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), mantissa_bits - exponent)));
  const auto size = static_cast<unsigned>((exponent + bias - 1) * (1 << mantissa_bits) + units);
  if (size > highest_finite_code(*this)) return std::nullopt;
  return size == 0 && specials == Specials::nan_is_negative_zero ? 0 : sign | size;
}

std::optional<DataType> small_type_named(std::string_view name) {
  constexpr std::string_view complex_prefix = "complex_";
  const bool is_complex = name.starts_with(complex_prefix);
  if (is_complex) name.remove_prefix(complex_prefix.size());
  for (const SmallType& small : small_types) {
    if (small.name != name || (is_complex ? small.in_memory != Type::float32 : small.bits > 8)) continue;
    DataType type(is_complex ? Type::complex64 : small.in_memory);
    type.small = &small;
    return type;
  }
  return std::nullopt;
}

std::string nearest_small_element(std::string_view element, const DataType& type) {
  std::string nearest(element);
  Byte codes[4];
  encode_small(type, as_bytes(element).data(), codes, 1);
  decode_small(type, codes, reinterpret_cast<Byte*>(nearest.data()), 1);
  return nearest;
}

void encode_small(const DataType& type, const Byte* elements, Byte* codes, size_t count) {
  const SmallType& small = *type.small;
  for (size_t i = 0; i < count_parts(type, count); ++i) {
    const float value = small.in_memory == Type::float32 ? load<float>(elements + i * sizeof(float))
                        : small.in_memory == Type::int8  ? static_cast<float>(load<int8_t>(elements + i))
                                                         : static_cast<float>(elements[i]);
    const auto code = small.code_of(value);
    if (!code) throw Error(Kind::out_of_range, "the value ", value, " does not fit ", type.name());
    std::memcpy(codes + i * small.code_bytes(), &*code, small.code_bytes());
  }
}

void decode_small(const DataType& type, const Byte* codes, Byte* elements, size_t count) {
  const SmallType& small = *type.small;
  for (size_t i = 0; i < count_parts(type, count); ++i) {
    const double value = small.value_of(small.bits > 8 ? load<uint16_t>(codes + 2 * i) : codes[i]);
    if (small.in_memory == Type::float32) {
      store(elements + i * sizeof(float), static_cast<float>(value));
    } else {
      elements[i] = static_cast<Byte>(static_cast<int>(value));
    }
  }
}

}  // namespace zarr::core
