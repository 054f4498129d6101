// The attributes that give an array's stored numbers their meaning.
#pragma once

#include "base/json/json.h"

namespace zarr::core {

// Whether the same stored numbers decode to other values, dates or dimensions under the attributes `after`.
bool changes_decoding(const Json& before, const Json& after);

// Whether units, flags or a valid range of `before` no longer hold. What it merely lacks is no such change.
bool changes_description(const Json& before, const Json& after);

}  // namespace zarr::core
