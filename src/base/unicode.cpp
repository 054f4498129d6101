// ASCII is the same in every encoding here, so it is copied without a call of iconv. iconv refuses
// surrogates, which Python lets into strings; UTF-8 spells one as 0xed and two bytes of six bits each.
#include "base/unicode.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {
namespace {

constexpr char32_t last_code_point = 0x10ffff;
// So many bytes of text are converted at a time, which lets the result lie on the stack.
constexpr size_t iconv_piece_bytes = 256;

// Opening and closing take a lock of the C library, which a fork must not find held.
constinit Immortal<Mutex> iconv_mutex;

// Owns an open iconv descriptor, which serves one thread.
class Iconv {
 public:
  Iconv(const char* from, const char* to) {
    const std::lock_guard lock(iconv_mutex.value);
    descriptor_ = iconv_open(to, from);
    if (reinterpret_cast<intptr_t>(descriptor_) != -1) return;
    if (errno == ENOMEM) throw std::bad_alloc();
    throw Error(Kind::unsupported, "this system's iconv cannot convert ", from, " to ", to);
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() {
    const std::lock_guard lock(iconv_mutex.value);
    iconv_close(descriptor_);
  }

  // Takes whole, valid characters off the first `most_bytes` of `text` while they fit into `out`. Returns
  // the number of bytes written.
  size_t convert(std::string_view& text, size_t most_bytes, void* out, size_t out_bytes) {
    char* from = const_cast<char*>(text.data());
    char* to = static_cast<char*>(out);
    size_t from_left = std::min(text.size(), most_bytes);
    size_t to_left = out_bytes;
    iconv(descriptor_, &from, &from_left, &to, &to_left);
    text.remove_prefix(from - text.data());
    return out_bytes - to_left;
  }

 private:
  iconv_t descriptor_;
};

// glibc has UCS-4 built in, while it loads UTF-32 from a file. But UCS-4 goes on past the last code point.
struct Utf8Decoder : Iconv {
  Utf8Decoder() : Iconv("UTF-8", "UCS-4LE") {}
};
struct Utf8Encoder : Iconv {
  Utf8Encoder() : Iconv("UCS-4LE", "UTF-8") {}
};

}  // namespace

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  if (code > last_code_point) code = 0xfffd;
  append_utf32_as_utf8(text, {reinterpret_cast<const char*>(&code), sizeof code});
}

void append_utf32_as_utf8(std::string& text, std::string_view utf32) {
  for (size_t at = 0; at < utf32.size(); at += 4) {
    if (const auto code = load<uint32_t>(as_bytes(utf32).data() + at); code > last_code_point)
      throw Error(Kind::corrupt, "the stored number ", code, " is not a Unicode code point");
  }
  while (!utf32.empty()) {
    const auto code = load<char32_t>(as_bytes(utf32).data());
    if (code < 0x80) {
      text += static_cast<char>(code);
      utf32.remove_prefix(4);
    } else if (is_surrogate(code)) {
      text += {'\xed', static_cast<char>(0x80 | (code >> 6 & 0x3f)), static_cast<char>(0x80 | (code & 0x3f))};
      utf32.remove_prefix(4);
    } else {
      char utf8[iconv_piece_bytes];
      text.append(utf8, per_thread<Utf8Encoder>().convert(utf32, iconv_piece_bytes, utf8, sizeof utf8));
    }
  }
}

std::optional<char32_t> take_code_point(std::string_view& text) {
  char32_t code = static_cast<uint8_t>(text[0]);
  if (code < 0x80) {
    text.remove_prefix(1);
    return code;
  }
  if (code == 0xed && text.size() >= 3 && (text[1] & 0xe0) == 0xa0 && (text[2] & 0xc0) == 0x80) {
    code = 0xd000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f);
    text.remove_prefix(3);
    return code;
  }
  std::string_view rest = text;
  if (per_thread<Utf8Decoder>().convert(rest, 4, &code, sizeof code) == 0 || code > last_code_point)
    return std::nullopt;
  text = rest;
  return code;
}

bool copy_utf8_as_utf32(std::string_view text, MutableBytes utf32) {
  for (; !text.empty() && !utf32.empty() && static_cast<uint8_t>(text[0]) < 0x80; text.remove_prefix(1)) {
    store(utf32.data(), static_cast<char32_t>(text[0]));
    utf32 = utf32.subspan(4);
  }
  if (!text.empty()) per_thread<Utf8Decoder>().convert(text, text.size(), utf32.data(), utf32.size());
  return text.empty();
}

bool is_utf8(std::string_view text) {
  uint8_t bits = 0;
  for (const char letter : text) bits |= static_cast<uint8_t>(letter);
  if (bits < 0x80) return true;
  while (!text.empty()) {
    char32_t codes[iconv_piece_bytes];
    const size_t count = per_thread<Utf8Decoder>().convert(text, iconv_piece_bytes, codes, sizeof codes) / 4;
    if (count == 0 || *std::max_element(codes, codes + count) > last_code_point) return false;
  }
  return true;
}

std::string to_plain_utf8(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) return std::string(text.substr(3));
  const bool big_endian = text.starts_with("\xfe\xff");
  if (!big_endian && !text.starts_with("\xff\xfe")) return std::string(text);
  std::string_view units = text.substr(2);
  std::string plain(units.size() / 2 * 3, '\0');
  Iconv converter(big_endian ? "UTF-16BE" : "UTF-16LE", "UTF-8");
  plain.resize(converter.convert(units, units.size(), plain.data(), plain.size()));
  return units.size() < 2 ? plain : std::string(text);  // a stray last byte does no harm
}

}  // namespace zarr::core
