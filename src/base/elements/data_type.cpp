#include "base/elements/data_type.h"

#include "base/elements/small_type.h"

namespace zarr::core {
namespace {

struct Traits {
  std::string_view name;
  size_t size;
};

// In the order of Type.
constexpr Traits traits[] = {
    {"bool", 1},       {"int8", 1},        {"int16", 2},   {"int32", 4},     {"int64", 8},
    {"uint8", 1},      {"uint16", 2},      {"uint32", 4},  {"uint64", 8},    {"float16", 2},
    {"bfloat16", 2},   {"float32", 4},     {"float64", 8}, {"complex64", 8}, {"complex128", 16},
    {"datetime64", 8}, {"timedelta64", 8}, {"string", 0},  {"bytes", 0},     {"S", 0},
    {"U", 0},          {"V", 0},           {"struct", 0},
};

const Traits& traits_of(Type code) { return traits[static_cast<size_t>(code) - 1]; }

}  // namespace

std::vector<Field> flat_fields(const DataType& type) {
  std::vector<Field> flat;
  for (const Field& field : type.fields) {
    if (field.type.fields.empty() || !field.shape.empty()) {
      flat.push_back(field);
      continue;
    }
    for (const Field& inner : flat_fields(field.type))
      flat.push_back({field.name + '.' + inner.name, inner.type, inner.shape});
  }
  return flat;
}

size_t implied_size(Type code) { return traits_of(code).size; }

std::optional<Type> simple_type_named(std::string_view name) {
  for (size_t i = 0; i < std::size(traits); ++i) {
    const DataType type(static_cast<Type>(i + 1));
    if (traits[i].name == name && (type.code <= Type::complex128 || type.is_variable())) return type.code;
  }
  return std::nullopt;
}

DataType::DataType(Type type, size_t bytes) : code(type), size(bytes == 0 ? implied_size(type) : bytes) {
  if (is_variable()) size = sizeof(StringCell);
  if (is_time()) unit = "generic";
}

DataType DataType::component() const {
  if (!is_complex()) return *this;
  DataType part = code == Type::complex64 ? Type::float32 : Type::float64;
  part.small = small;
  return part;
}

size_t DataType::word_bytes() const {
  if (is_numeric()) return is_complex() ? size / 2 : size;
  return code == Type::fixed_utf32 ? 4 : 1;
}

DataType DataType::with_byte_order(bool big) const {
  DataType copy = *this;
  copy.big_endian = big && word_bytes() > 1;
  for (Field& field : copy.fields) field.type = field.type.with_byte_order(big);
  return copy;
}

std::string DataType::name() const {
  if (small != nullptr) return concat(is_complex() ? "complex_" : "", small->name);
  const std::string_view base = traits_of(code).name;
  if (is_time() && unit != "generic")
    return concat(base, '[', unit_scale == 1 ? "" : concat(unit_scale), unit, ']');
  if (code >= Type::fixed_bytes && code <= Type::raw) return concat(base, size / word_bytes());
  return std::string(base);
}

bool DataType::operator==(const DataType& other) const {
  return code == other.code && size == other.size && unit == other.unit && unit_scale == other.unit_scale &&
         fields == other.fields && small == other.small;
}

}  // namespace zarr::core
