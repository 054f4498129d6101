// Makes users' text and bytes safe to print.
#pragma once

#include <string>
#include <string_view>

namespace zarrctl {

// Spells out controls, direction overrides and bytes that are not UTF-8, as \n, \x1b or \u202e. The ASCII
// controls in `kept` stay as they are.
std::string printable(std::string_view text, std::string_view kept = "");

// As printable(), in double quotes, with quotes and backslashes escaped.
std::string quote(std::string_view text);

// As quote(), for a word of the command line. Of a URL, which may hold secrets, only the scheme is shown.
std::string quote_argument(std::string_view word);

// ASCII as it is, and other bytes as \xff. Backslashes are doubled.
std::string printable_bytes(std::string_view bytes);

// A JSON string that is also safe on a terminal.
std::string json_string(std::string_view text);

std::string base64(std::string_view bytes);

std::string hex(char32_t value, int digits);

}  // namespace zarrctl
