// Writes elements in little-endian order on any machine.
#include "little_endian.h"

#include <algorithm>
#include <bit>

namespace zarrctl {
namespace {

constexpr bool is_native = std::endian::native == std::endian::little;

bool holds_bfloat16(const ElementType& type) {
  return type.code == ZARR_BFLOAT16 ||
         std::any_of(type.fields.begin(), type.fields.end(),
                     [](const Field& field) { return holds_bfloat16(field.type); });
}

// The size of the parts that have a byte order.
size_t word_bytes(const ElementType& type) {
  if (type.code == ZARR_FIXED_BYTES || type.code == ZARR_RAW) return 1;
  if (type.code == ZARR_FIXED_UTF32) return 4;
  return type.code == ZARR_COMPLEX64 || type.code == ZARR_COMPLEX128 ? type.bytes / 2 : type.bytes;
}

void write_element(const ElementType& type, std::string_view element, Bfloat16 bfloat16, Output& out) {
  if (type.code == ZARR_STRUCT) {
    for (const Field& field : type.fields) {
      for (size_t i = 0; i < field.count(); ++i)
        write_element(field.type, field.value(element, i), bfloat16, out);
    }
  } else if (type.code == ZARR_BFLOAT16 && bfloat16 == Bfloat16::as_float32) {
    write_little_endian(uint32_t{load<uint16_t>(element)} << 16, 4, out);
  } else {
    // Words are powers of two, so flipping the low bits of an index reverses each.
    const size_t flip = is_native ? 0 : word_bytes(type) - 1;
    for (size_t i = 0; i < element.size(); ++i) out << element[i ^ flip];
  }
}

}  // namespace

void write_little_endian(const Values& values, Bfloat16 bfloat16, Output& out) {
  if (is_native && (bfloat16 == Bfloat16::keep || !holds_bfloat16(values.type()))) {
    values.stream([&](const Slab& slab) { out << slab.data; });
  } else {
    values.for_each([&](std::string_view element) { write_element(values.type(), element, bfloat16, out); });
  }
}

void write_little_endian(uint32_t value, size_t bytes, Output& out) {
  for (size_t i = 0; i < bytes; ++i) out << static_cast<char>(value >> (8 * i));
}

}  // namespace zarrctl
