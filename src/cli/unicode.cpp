// Decodes and encodes UTF-8.
#include "cli/unicode.h"

#include <bit>

namespace zarrctl {
namespace {

bool is_character(char32_t code) { return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff); }

size_t utf8_length(char32_t code) {
  if (code < 0x80) return 1;
  if (code < 0x800) return 2;
  return code < 0x10000 ? 3 : 4;
}

}  // namespace

std::optional<char32_t> take_code_point(std::string_view& rest) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  rest.remove_prefix(1);
  if (lead < 0x80) return lead;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || rest.size() < length - 1) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : rest.substr(0, length - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | static_cast<char32_t>(next & 0x3f);
  }
  if (!is_character(code) || utf8_length(code) != length) return std::nullopt;
  rest.remove_prefix(length - 1);
  return code;
}

void append_utf8(std::string& text, char32_t code) {
  if (!is_character(code)) code = replacement_character;
  const size_t length = utf8_length(code);
  const char32_t marker = length == 1 ? 0 : 0xff00U >> length;
  text += static_cast<char>(marker | code >> (6 * (length - 1)));
  for (size_t left = length - 1; left-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
}

size_t count_code_points(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) take_code_point(text);
  return count;
}

}  // namespace zarrctl
