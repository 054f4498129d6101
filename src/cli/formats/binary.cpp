// --format raw: all elements in C order, little-endian, and nothing else.
// --format npy: those behind a header, as a file for numpy.load that needs no pickle.
#include "base/hex.h"
#include "cli/escape.h"
#include "cli/formats/element_text.h"
#include "cli/formats/format.h"
#include "metadata/type_names.h"

namespace zarrctl {
namespace {

// In ASCII, so that the header has the same meaning in every version of the format.
std::string python_string(std::string_view text) {
  std::string literal = "'";
  while (!text.empty()) {
    const char32_t code = take_character(text);
    if (code >= 0x20 && code < 0x7f && code != '\'' && code != '\\') {
      literal += static_cast<char>(code);
    } else {
      literal += "\\U" + to_hex(code, 8);
    }
  }
  return literal + '\'';
}

std::string python_tuple(const Shape& shape) {
  return shape.size() == 1 ? concat('(', shape[0], ",)") : concat(shape);
}

std::string description(const DataType& type) {
  if (type.code == Type::bfloat16) return "'<f4'";
  if (type.small != nullptr) return description(type.code);
  if (type.code != Type::structured)
    return python_string(print_v2_type(type.with_byte_order(false)).string());
  Words fields;
  for (const Field& field : type.fields) {
    Words parts = {python_string(field.name), description(field.type)};
    if (!field.shape.empty()) parts.push_back(python_tuple(field.shape));
    fields.push_back('(' + join(parts, ", ") + ')');
  }
  return '[' + join(fields, ", ") + ']';
}

void write_little_endian(uint32_t value, size_t bytes, Output& out) {
  for (size_t i = 0; i < bytes; ++i) out << static_cast<char>(value >> (8 * i));
}

void write_header(const DataType& type, const Shape& shape, Output& out) {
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
  const bool is_text = values.type().code == Type::string;
  const auto bytes_of = [&](std::string_view item) {
    return is_text ? 4 * count_characters(item) : item.size();
  };
  size_t width = is_text ? 4 : 1;
  values.for_each([&](std::string_view item) {
    if (item.ends_with('\0'))
      throw Error(Kind::unsupported, "a string ends in a zero byte, which npy would lose; use json");
    width = std::max(width, bytes_of(item));
  });
  write_header({is_text ? Type::fixed_utf32 : Type::fixed_bytes, width}, values.shape(), out);
  const std::string zeros(width, '\0');
  values.for_each([&](std::string_view item) {
    const size_t bytes = bytes_of(item);
    if (bytes > width) throw Error(Kind::io, "the array changed while it was read");
    while (is_text && !item.empty()) write_little_endian(take_character(item), 4, out);
    out << item << std::string_view(zeros).substr(bytes);
  });
}

bool holds_bfloat16(const DataType& type) {
  return type.code == Type::bfloat16 ||
         std::any_of(type.fields.begin(), type.fields.end(),
                     [](const Field& field) { return holds_bfloat16(field.type); });
}

// NumPy has no bfloat16, which is the upper half of a float32.
void write_widened(const Values& values, Output& out) {
  values.for_each([&](std::string_view element) {
    flatten_element(values.type(), element, [&](const DataType& type, std::string_view value) {
      if (type.code == Type::bfloat16) write_little_endian(0, 2, out);
      out << value;
    });
  });
}

}  // namespace

void write_raw(const Values& values, Output& out) {
  if (values.type().is_variable())
    throw usage_error(
        "--format raw needs elements of one size, and these strings have none; use json, csv or npy");
  values.stream([&](const Slab& slab) { out << slab.bytes(); });  // libzarr needs a little-endian machine.
}

void write_npy(const Values& values, Output& out) {
  if (values.type().is_variable()) return write_strings(values, out);
  write_header(values.type(), values.shape(), out);
  if (holds_bfloat16(values.type())) {
    write_widened(values, out);
  } else {
    write_raw(values, out);
  }
}

}  // namespace zarrctl
