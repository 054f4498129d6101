// --format npy: a file for numpy.load that needs no pickle.
#include <algorithm>

#include "cli/escape.h"
#include "cli/failure.h"
#include "cli/formats/format.h"
#include "cli/formats/little_endian.h"
#include "cli/unicode.h"

namespace zarrctl {
namespace {

// In ASCII, so that the header has the same meaning in every version of the format.
std::string python_string(std::string_view text) {
  std::string literal = "'";
  while (!text.empty()) {
    const char32_t code = take_code_point(text).value_or(replacement_character);
    if (code >= 0x20 && code < 0x7f && code != '\'' && code != '\\') {
      literal += static_cast<char>(code);
    } else {
      literal += "\\U" + hex(code, 8);
    }
  }
  return literal + '\'';
}

std::string python_tuple(const Shape& shape) { return '(' + join(shape) + (shape.size() == 1 ? ",)" : ")"); }

std::string description(const ElementType& type) {
  if (type.code == ZARR_BFLOAT16) return "'<f4'";
  if (type.code != ZARR_STRUCT) return python_string(numpy_code(type));
  Words fields;
  for (const Field& field : type.fields) {
    Words parts = {python_string(field.name), description(field.type)};
    if (!field.shape.empty()) parts.push_back(python_tuple(field.shape));
    fields.push_back('(' + join(parts) + ')');
  }
  return '[' + join(fields) + ']';
}

void write_header(const ElementType& type, const Shape& shape, Output& out) {
  constexpr std::string_view magic = "\x93NUMPY";
  constexpr size_t alignment = 64;
  std::string header =
      "{'descr': " + description(type) + ", 'fortran_order': False, 'shape': " + python_tuple(shape) + ", }";
  const uint32_t version = header.size() + alignment <= UINT16_MAX ? 1 : 2;
  const size_t length_bytes = version == 1 ? 2 : 4;
  header.append(alignment - 1 - (magic.size() + 2 + length_bytes + header.size()) % alignment, ' ');
  header += '\n';
  out << magic;
  write_little_endian(version, 2, out);
  write_little_endian(static_cast<uint32_t>(header.size()), length_bytes, out);
  out << header;
}

// NumPy needs one width for all, so the strings are read twice: to measure, and to write.
void write_strings(const Values& values, Output& out) {
  const bool is_text = values.type().code == ZARR_STRING;
  const auto bytes_of = [&](std::string_view item) {
    return is_text ? 4 * count_code_points(item) : item.size();
  };
  size_t width = is_text ? 4 : 1;
  values.for_each([&](std::string_view item) {
    if (item.ends_with('\0')) throw Failure("a string ends in a zero byte, which npy would lose; use json");
    width = std::max(width, bytes_of(item));
  });
  write_header({is_text ? ZARR_FIXED_UTF32 : ZARR_FIXED_BYTES, width, {}, {}}, values.shape(), out);
  const std::string zeros(width, '\0');
  values.for_each([&](std::string_view item) {
    const size_t bytes = bytes_of(item);
    if (bytes > width) throw Failure("the array changed while it was read");
    while (is_text && !item.empty())
      write_little_endian(take_code_point(item).value_or(replacement_character), 4, out);
    out << item << std::string_view(zeros).substr(bytes);
  });
}

}  // namespace

void write_npy(const Values& values, Output& out) {
  if (values.type().is_variable()) {
    write_strings(values, out);
  } else {
    write_header(values.type(), values.shape(), out);
    write_little_endian(values, Bfloat16::as_float32, out);
  }
}

}  // namespace zarrctl
