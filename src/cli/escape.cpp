// Escapes text for terminals and JSON.
#include "cli/escape.h"

#include <climits>

#include "base/hex.h"
#include "base/unicode.h"

namespace zarrctl {
namespace {

constexpr char32_t replacement_character = 0xfffd;

// C0, DEL and C1 start escape sequences. The others break or reorder the line around them.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string spell(char32_t code, bool as_byte) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return as_byte ? "\\x" + to_hex(code, 2) : "\\u" + to_hex(code, 4);
}

// Unlike in metadata files, letters such as é stay readable.
std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const char32_t code = take_character(text);
    if (code == '"' || code == '\\') result += '\\';
    if (is_control(code)) {
      result += spell(code, false);
    } else {
      append_utf8(result, code);
    }
  }
  return result + '"';
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto code = take_code_point(text);
  if (!code) text.remove_prefix(1);
  return code && !is_surrogate(*code) ? *code : replacement_character;
}

size_t count_characters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    std::string_view bytes = text;
    const char32_t code = take_character(text);
    bytes.remove_suffix(text.size());
    if (code == replacement_character && !is_utf8(bytes)) {
      result += printable_bytes(bytes);
    } else if (is_control(code) && kept.find(bytes) == std::string_view::npos) {
      result += spell(code, code < 0x80);
    } else {
      result += bytes;
    }
  }
  return result;
}

std::string printable_bytes(std::string_view bytes) {
  std::string result;
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    if (byte == '\\') result += '\\';
    if (code >= 0x20 && code < 0x7f) {
      result += byte;
    } else {
      result += spell(code, true);
    }
  }
  return result;
}

std::string printable_json(const Json& json, int levels_with_lines) {
  return json.print({true, levels_with_lines, INT_MAX, json_string});
}

}  // namespace zarrctl
