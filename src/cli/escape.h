// Makes users' text and bytes safe to print.
#pragma once

#include <string>
#include <string_view>

namespace zarrctl {

// Removes one character from `text`, which is not empty. What is not UTF-8 gives U+FFFD.
char32_t take_character(std::string_view& text);
size_t count_characters(std::string_view text);

// Spells out controls, direction overrides and bytes that are not UTF-8, as \n, \x1b or \u202e. The ASCII
// controls in `kept` stay as they are.
std::string printable(std::string_view text, std::string_view kept = "");

// ASCII as it is, and other bytes as \xff. Backslashes are doubled.
std::string printable_bytes(std::string_view bytes);

// A JSON string that is also safe on a terminal. Unlike in metadata files, letters such as é stay readable.
std::string json_string(std::string_view text);

std::string hex(char32_t value, int digits);

}  // namespace zarrctl
