// The small types of the extension registry, such as float8_e4m3 and int4. Each is stored as a code of a few
// bits, and lies in memory as the ordinary type that holds all its values: float32, int8, uint8 or complex64.
#pragma once

#include "base/elements/data_type.h"

namespace zarr::core {

struct SmallType {
  // Which codes of a real are no finite numbers.
  enum class Specials {
    none,
    ieee,                  // the highest exponent is for infinity and NaN
    nan_is_highest,        // of either sign
    nan_is_negative_zero,  // so zero has no sign
    only_powers,           // of two, without sign or zero; the highest code is NaN
  };

  std::string_view name;
  Type in_memory;
  int bits;
  int mantissa_bits = 0;
  int bias = 0;
  Specials specials = Specials::none;

  size_t code_bytes() const { return bits > 8 ? 2 : 1; }
  // Of a real: the exponent of its least normal number.
  int least_exponent() const { return specials == Specials::only_powers ? -bias : 1 - bias; }
  // Of the finite values.
  double lowest() const;
  double highest() const;

  // Bits above the type's own are ignored.
  double value_of(unsigned code) const;
  // Rounds to nearest, ties to even. Empty if the value does not fit.
  std::optional<unsigned> code_of(double value) const;
};

// Also knows the complex ones, such as "complex_bfloat16".
std::optional<DataType> small_type_named(std::string_view name);

// The element that a small type would give back. Throws Kind::out_of_range.
std::string nearest_small_element(std::string_view element, const DataType& type);

// Between elements in memory and their codes, which are little-endian. The first throws Kind::out_of_range.
void encode_small(const DataType& type, const Byte* elements, Byte* codes, size_t count);
void decode_small(const DataType& type, const Byte* codes, Byte* elements, size_t count);

}  // namespace zarr::core
