// Writes elements as they lie in memory, since libzarr needs a little-endian machine.
#include "cli/formats/little_endian.h"

#include <algorithm>

namespace zarrctl {
namespace {

bool holds_bfloat16(const ElementType& type) {
  return type.code == ZARR_BFLOAT16 ||
         std::any_of(type.fields.begin(), type.fields.end(),
                     [](const Field& field) { return holds_bfloat16(field.type); });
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
    out << element;
  }
}

}  // namespace

void write_little_endian(const Values& values, Bfloat16 bfloat16, Output& out) {
  if (bfloat16 == Bfloat16::keep || !holds_bfloat16(values.type())) {
    values.stream([&](const Slab& slab) { out << slab.data; });
  } else {
    values.for_each([&](std::string_view element) { write_element(values.type(), element, bfloat16, out); });
  }
}

void write_little_endian(uint32_t value, size_t bytes, Output& out) {
  for (size_t i = 0; i < bytes; ++i) out << static_cast<char>(value >> (8 * i));
}

}  // namespace zarrctl
