// Escapes text for terminals and JSON.
#include "cli/escape.h"

#include "cli/unicode.h"

namespace zarrctl {
namespace {

// C0, DEL and C1 start escape sequences. The others break or reorder the line around them.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string spell(char32_t code, bool as_byte) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return as_byte ? "\\x" + hex(code, 2) : "\\u" + hex(code, 4);
}

}  // namespace

std::string hex(char32_t value, int digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789abcdef"[value >> (4 * digits) & 15];
  return text;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const char lead = text[0];
    const auto code = take_code_point(text);
    if (!code) {
      result += spell(static_cast<unsigned char>(lead), true);
    } else if (is_control(*code) && kept.find(lead) == std::string_view::npos) {
      result += spell(*code, *code < 0x80);
    } else {
      append_utf8(result, *code);
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') result += '\\';
    result += byte;
  }
  return printable(result + '"');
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

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const char32_t code = take_code_point(text).value_or(replacement_character);
    if (code == '"' || code == '\\') result += '\\';
    if (is_control(code)) {
      result += spell(code, false);
    } else {
      append_utf8(result, code);
    }
  }
  return result + '"';
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string result;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    size_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i)
      bits |= size_t{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) result += i <= group.size() ? alphabet[bits >> (18 - 6 * i) & 63] : '=';
  }
  return result;
}

std::string quote_argument(std::string_view word) {
  const size_t scheme = word.find("://");
  return scheme == std::string_view::npos ? quote(word)
                                          : quote(std::string(word.substr(0, scheme)) + "://...");
}

}  // namespace zarrctl
