#include "base/unicode.h"

#include <cstdint>

namespace zarr::core {

void append_utf8(std::string& text, char32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[extra] | (code >> (6 * extra)));
  for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6)
    text += static_cast<char>(0x80 | ((code >> shift) & 0x3f));
}

std::optional<char32_t> take_code_point(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t extra = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  if ((lead & 0xc0) == 0x80 || lead > 0xf4 || text.size() <= extra) return std::nullopt;
  char32_t code = extra == 0 ? lead : lead & (0x3f >> extra);
  for (size_t i = 1; i <= extra; ++i) {
    if ((text[i] & 0xc0) != 0x80) return std::nullopt;
    code = (code << 6) | (text[i] & 0x3f);
  }
  constexpr char32_t least[] = {0, 0x80, 0x800, 0x10000};
  if (code < least[extra] || code > 0x10ffff) return std::nullopt;
  text.remove_prefix(extra + 1);
  return code;
}

bool is_utf8(std::string_view text) {
  uint8_t bits = 0;
  for (const char letter : text) bits |= static_cast<uint8_t>(letter);
  if (bits < 0x80) return true;
  while (!text.empty()) {
    const auto code = take_code_point(text);
    if (!code || is_surrogate(*code)) return false;
  }
  return true;
}

std::string to_plain_utf8(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) return std::string(text.substr(3));
  const bool big_endian = text.starts_with("\xfe\xff");
  if (!big_endian && !text.starts_with("\xff\xfe")) return std::string(text);
  const auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= text.size()) return 0;
    return static_cast<uint8_t>(text[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(text[at + (big_endian ? 1 : 0)]);
  };
  std::string plain;
  for (size_t at = 2; at + 1 < text.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(plain, code);
  }
  return plain;
}

}  // namespace zarr::core
