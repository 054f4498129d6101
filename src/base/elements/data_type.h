// Element types.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/shape.h"

namespace zarr::core {

// The values are those of zarr_dtype.
enum class Type {
  boolean = 1,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  datetime,
  timedelta,
  string,
  bytes,
  fixed_bytes,
  fixed_utf32,
  raw,
  structured,
};

// How a string or byte string of any length lies in memory. Having a fixed size, it is selected,
// transposed and filled like a number. Whoever makes one keeps its text alive.
using StringCell = std::string_view;

struct Field;
struct SmallType;

struct DataType {
  DataType() = default;
  // `bytes` is needed only where the code does not tell the size.
  DataType(Type type, size_t bytes = 0);

  Type code = Type::raw;
  size_t size = 0;  // in memory
  // How format 2 stores it. Memory is always little-endian, and equality ignores this.
  bool big_endian = false;
  std::string unit;  // of a time, such as "ms" or "generic"
  int64_t unit_scale = 1;
  std::vector<Field> fields;
  // For a type such as float8_e4m3 or int4. The members above then tell how it lies in memory.
  const SmallType* small = nullptr;

  bool is_integer() const { return code >= Type::int8 && code <= Type::uint64; }
  bool is_real() const { return code >= Type::float16 && code <= Type::float64; }
  bool is_complex() const { return code == Type::complex64 || code == Type::complex128; }
  bool is_time() const { return code == Type::datetime || code == Type::timedelta; }
  bool is_numeric() const { return code <= Type::timedelta; }
  // Of a real.
  int mantissa_bits() const {
    return code == Type::float16 ? 10 : code == Type::bfloat16 ? 7 : code == Type::float32 ? 23 : 52;
  }
  bool is_variable() const { return code == Type::string || code == Type::bytes; }
  bool is_text() const { return code >= Type::string && code <= Type::fixed_utf32; }

  // The type of the real and imaginary parts, or this type if it is not complex.
  DataType component() const;
  // The width within which byte order matters; 1 if it does not. Not for structs.
  size_t word_bytes() const;
  // A copy that is stored in this byte order throughout.
  DataType with_byte_order(bool big) const;
  // Such as "float32", "datetime64[s]" or "U8".
  std::string name() const;

  bool operator==(const DataType& other) const;
};

struct Field {
  std::string name;
  DataType type;
  Shape shape;  // of a sub-array; usually empty

  size_t size() const { return byte_count(shape, type.size); }
  bool operator==(const Field&) const = default;
};

// The fields of a struct in order, with those of nested structs named "outer.inner".
std::vector<Field> flat_fields(const DataType& type);

// The size that the code alone implies, or 0.
size_t implied_size(Type code);

// Knows the names without parameters: "bool" to "complex128", "string" and "bytes".
std::optional<Type> simple_type_named(std::string_view name);

}  // namespace zarr::core
