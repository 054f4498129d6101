// The value of an attribute as a person types it.
#pragma once

#include "base/json/json.h"

namespace zarr::core {

// JSON where `text` is JSON, and otherwise text. What looks like a number stays text where CF or the `old`
// value, which may be null, has text, and where a number would lose a digit, as "1.10" would.
Json parse_attribute_text(std::string_view key, std::string_view text, const Json& old);

}  // namespace zarr::core
