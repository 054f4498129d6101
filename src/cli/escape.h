// Makes users' text and bytes safe to print.
#pragma once

#include "base/json/json.h"
#include "cli/wording.h"

namespace zarrctl {

// Removes one character from `text`, which is not empty. What is not UTF-8 gives U+FFFD.
char32_t take_character(std::string_view& text);
size_t count_characters(std::string_view text);

// Spells out controls, direction overrides and bytes that are not UTF-8, as \n, \x1b or \u202e. The ASCII
// controls in `kept` stay as they are.
std::string printable(std::string_view text, std::string_view kept = "");

// ASCII as it is, and other bytes as \xff. Backslashes are doubled.
std::string printable_bytes(std::string_view bytes);

// On one line, such as {"a": [1, 2]}, but for so many outer levels. Numbers keep their spelling.
std::string printable_json(const Json& json, int levels_with_lines = 0);

}  // namespace zarrctl
