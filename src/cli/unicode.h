// UTF-8, one code point at a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace zarrctl {

// Removes one code point from `rest`, which is not empty. If it is not UTF-8, removes one byte and gives
// nothing.
std::optional<char32_t> take_code_point(std::string_view& rest);

// What is no character becomes U+FFFD.
void append_utf8(std::string& text, char32_t code);

size_t count_code_points(std::string_view text);

constexpr char32_t replacement_character = 0xfffd;

}  // namespace zarrctl
