// What the bytes of one element mean.
#pragma once

#include <cstring>
#include <string_view>

#include "cli/handles.h"

namespace zarrctl {

struct Field;

struct ElementType {
  zarr_dtype code = ZARR_STORED;
  size_t bytes = 0;           // 0 for strings of any length
  std::string unit;           // of a time, such as "10ms"; empty if it has none
  std::vector<Field> fields;  // of a struct

  bool is_variable() const { return bytes == 0; }
};

struct Field {
  std::string name;
  ElementType type;
  Shape shape;
  size_t offset_bytes = 0;

  size_t count() const { return static_cast<size_t>(element_count(shape)); }
  // The bytes of this field's value `index` in a struct's `element`.
  std::string_view value(std::string_view element, size_t index) const {
    return element.substr(offset_bytes + index * type.bytes, type.bytes);
  }
};

ElementType element_type_of(zarr_array* array);

// Such as "<f4" or "|S8". Not for structs, bfloat16 or strings of any length.
std::string numpy_code(const ElementType& type);

// Fields are packed, so a value may lie at any address.
template <class Value>
Value load(std::string_view bytes) {
  Value value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace zarrctl
