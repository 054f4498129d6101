// JSON for people to read, safe on a terminal. Numbers keep their spelling.
#pragma once

#include "base/json/json.h"
#include "cli/wording.h"

namespace zarrctl {

// All on one line, such as {"a": [1, 2]}.
std::string json_line(const core::Json& json);

// An object with each member on a line of its own, and a line break at the end.
std::string one_member_per_line(const core::Json& object);

}  // namespace zarrctl
