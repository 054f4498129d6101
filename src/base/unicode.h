// UTF-8, and its conversion from and to the other encodings of Unicode.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace zarr::core {

// Surrogates are encoded like any code point, since JSON may hold lone ones. A number past the last code
// point becomes U+FFFD.
void append_utf8(std::string& text, char32_t code);

// As append_utf8() for each four bytes of `utf32`, but throws Kind::corrupt past the last code point.
void append_utf32_as_utf8(std::string& text, std::string_view utf32);

// `text` is valid UTF-8. Returns whether all of it fitted.
bool copy_utf8_as_utf32(std::string_view text, MutableBytes utf32);

// Takes one code point off the front of `text`, which is not empty. A surrogate is returned as it is.
std::optional<char32_t> take_code_point(std::string_view& text);

constexpr bool is_surrogate(char32_t code) { return code >= 0xd800 && code < 0xe000; }

bool is_utf8(std::string_view text);

// Drops a byte-order mark, and translates the UTF-16 that Windows tools save after one. Damaged UTF-16 is
// returned as it is.
std::string to_plain_utf8(std::string_view text);

}  // namespace zarr::core
