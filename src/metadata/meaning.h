// The attributes that give an array's stored numbers their meaning.
#pragma once

#include "base/json/json.h"

namespace zarr::core {

// Whether the same stored numbers decode to other values or dates under the attributes `after`.
bool changes_decoding(const Json& before, const Json& after);

// As that, or the values have other units, dimensions or flags. So `before` would now describe them wrongly.
bool changes_meaning(const Json& before, const Json& after);

}  // namespace zarr::core
