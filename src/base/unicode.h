// UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace zarr::core {

// Surrogates are encoded like any code point, since JSON may hold lone ones.
void append_utf8(std::string& text, char32_t code);

// Takes one code point off the front of `text`, which is not empty. A surrogate is returned as it is.
std::optional<char32_t> take_code_point(std::string_view& text);

constexpr bool is_surrogate(char32_t code) { return code >= 0xd800 && code < 0xe000; }

bool is_utf8(std::string_view text);

// Drops a byte-order mark, and translates the UTF-16 that Windows tools save after one.
std::string to_plain_utf8(std::string_view text);

}  // namespace zarr::core
