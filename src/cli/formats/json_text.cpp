// Reads JSON strings, and respaces JSON without parsing its numbers, so that they keep every digit.
#include "cli/formats/json_text.h"

#include <charconv>
#include <cstdint>

#include "cli/escape.h"
#include "cli/unicode.h"

namespace zarrctl {
namespace {

char take_byte(std::string_view& rest) {
  const char byte = rest.at(0);
  rest.remove_prefix(1);
  return byte;
}

char32_t take_hex(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, 4);
  uint16_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  rest.remove_prefix(digits.size());
  return value;
}

// What follows a backslash.
char32_t take_escaped(std::string_view& rest) {
  const char letter = take_byte(rest);
  if (const size_t at = std::string_view("bfnrt").find(letter); at != std::string_view::npos)
    return static_cast<char32_t>("\b\f\n\r\t"[at]);
  if (letter != 'u') return static_cast<unsigned char>(letter);
  const char32_t code = take_hex(rest);
  if (code < 0xd800 || code >= 0xdc00 || !rest.starts_with("\\u")) return code;
  rest.remove_prefix(2);
  return 0x10000 + (code - 0xd800) * 0x400 + (take_hex(rest) - 0xdc00);
}

}  // namespace

std::string take_json_string(std::string_view& rest) {
  take_byte(rest);
  std::string text;
  for (char byte = take_byte(rest); byte != '"'; byte = take_byte(rest)) {
    if (byte == '\\') {
      append_utf8(text, take_escaped(rest));
    } else {
      text += byte;
    }
  }
  return text;
}

std::string one_member_per_line(std::string_view json) {
  std::string text;
  for (int depth = 0; !json.empty();) {
    if (json[0] == '"') {
      if (depth == 1 && !text.ends_with(": ")) text += "\n  ";
      text += json_string(take_json_string(json));
      continue;
    }
    const char byte = take_byte(json);
    if (byte == ' ' || byte == '\n') continue;
    if (byte == '{' || byte == '[') ++depth;
    if ((byte == '}' || byte == ']') && --depth == 0 && text != "{") text += '\n';
    text += byte;
    if (byte == ':' || (byte == ',' && depth > 1)) text += ' ';
  }
  return text + '\n';
}

}  // namespace zarrctl
