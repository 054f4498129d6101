// Lays JSON out for reading.
#pragma once

#include <string>
#include <string_view>

namespace zarrctl {

// Puts each member of the object `json` on a line of its own. Only the space between tokens changes.
std::string one_member_per_line(std::string_view json);

}  // namespace zarrctl
