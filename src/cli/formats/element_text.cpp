// Turns the bytes of one element into text.
#include "cli/formats/element_text.h"

#include "cli/escape.h"
#include "cli/formats/real_text.h"
#include "cli/formats/time_text.h"
#include "cli/unicode.h"

namespace zarrctl {
namespace {

using Print = std::string (*)(const ElementType&, std::string_view);

std::string_view without_padding(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

std::string from_utf32(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 4) append_utf8(text, load<char32_t>(bytes.substr(at)));
  return std::string(without_padding(text));
}

// The real part at 0, and the imaginary part at 1.
std::string complex_part(std::string_view element, size_t index, Print print) {
  const size_t bytes = element.size() / 2;
  return print({bytes == 4 ? ZARR_FLOAT32 : ZARR_FLOAT64, bytes, {}, {}},
               element.substr(index * bytes, bytes));
}

std::string complex_text(std::string_view element) {
  const std::string imaginary = complex_part(element, 1, bare_element);
  return '(' + complex_part(element, 0, bare_element) + (imaginary[0] == '-' ? "" : "+") + imaginary + "j)";
}

// A field's values from `axis` on, as nested lists. `next` counts those that are printed.
std::string field_text(const Field& field, std::string_view element, Print print, size_t axis, size_t& next) {
  if (axis == field.shape.size()) return print(field.type, field.value(element, next++));
  Words items;
  for (int64_t i = 0; i < field.shape[axis]; ++i)
    items.push_back(field_text(field, element, print, axis + 1, next));
  return '[' + join(items) + ']';
}

std::string struct_text(const ElementType& type, std::string_view element, Print print,
                        std::string (*print_name)(std::string_view)) {
  Words members;
  for (const Field& field : type.fields) {
    size_t next = 0;
    members.push_back(print_name(field.name) + ": " + field_text(field, element, print, 0, next));
  }
  return '{' + join(members) + '}';
}

}  // namespace

std::string bare_element(const ElementType& type, std::string_view element) {
  switch (type.code) {
    case ZARR_BOOL:
      return element[0] != 0 ? "true" : "false";
    case ZARR_INT8:
      return std::to_string(load<int8_t>(element));
    case ZARR_INT16:
      return std::to_string(load<int16_t>(element));
    case ZARR_INT32:
      return std::to_string(load<int32_t>(element));
    case ZARR_INT64:
      return std::to_string(load<int64_t>(element));
    case ZARR_UINT8:
      return std::to_string(load<uint8_t>(element));
    case ZARR_UINT16:
      return std::to_string(load<uint16_t>(element));
    case ZARR_UINT32:
      return std::to_string(load<uint32_t>(element));
    case ZARR_UINT64:
      return std::to_string(load<uint64_t>(element));
    case ZARR_FLOAT16:
      return float16_text(load<uint16_t>(element));
    case ZARR_BFLOAT16:
      return bfloat16_text(load<uint16_t>(element));
    case ZARR_FLOAT32:
      return real_text(load<float>(element));
    case ZARR_FLOAT64:
      return real_text(load<double>(element));
    case ZARR_COMPLEX64:
    case ZARR_COMPLEX128:
      return complex_text(element);
    case ZARR_DATETIME64:
      return date_text(load<int64_t>(element), type.unit);
    case ZARR_TIMEDELTA64:
      return load<int64_t>(element) == not_a_time ? "NaT" : std::to_string(load<int64_t>(element));
    case ZARR_FIXED_BYTES:
      return std::string(without_padding(element));
    case ZARR_FIXED_UTF32:
      return from_utf32(element);
    default:
      return std::string(element);
  }
}

std::string readable_element(const ElementType& type, std::string_view element) {
  if (type.code == ZARR_STRUCT)
    return struct_text(type, element, readable_element,
                       [](std::string_view name) { return printable(name); });
  if (type.code == ZARR_TIMEDELTA64) return duration_text(load<int64_t>(element), type.unit);
  std::string text = bare_element(type, element);
  if (is_text(type)) return quote(text);
  if (!is_bytes(type)) return text;
  std::string literal = "b\"";
  for (const char letter : printable_bytes(text)) {
    if (letter == '"') literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

std::string json_element(const ElementType& type, std::string_view element) {
  if (type.code == ZARR_STRUCT) return struct_text(type, element, json_element, json_string);
  if (type.code == ZARR_COMPLEX64 || type.code == ZARR_COMPLEX128)
    return '[' + complex_part(element, 0, json_element) + ", " + complex_part(element, 1, json_element) + ']';
  std::string text = bare_element(type, element);
  if (is_bytes(type)) return '"' + base64(text) + '"';
  if (is_text(type) || type.code == ZARR_DATETIME64 || text == "NaT") return json_string(text);
  // Zarr spells its fill values so.
  if (text == "nan") return "\"NaN\"";
  if (text == "inf") return "\"Infinity\"";
  if (text == "-inf") return "\"-Infinity\"";
  return text;
}

}  // namespace zarrctl
