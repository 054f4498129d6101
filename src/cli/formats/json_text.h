// Works on the JSON text that the library returns, which is always valid.
#pragma once

#include <string>
#include <string_view>

namespace zarrctl {

// Removes the string at the start of `rest`, and returns its value.
std::string take_json_string(std::string_view& rest);

// Puts each member of the object `json` on a line of its own, with letters as UTF-8 in place of \u00e9.
std::string one_member_per_line(std::string_view json);

}  // namespace zarrctl
