// Changes stored attributes only where a program has changed them.
#pragma once

#include "base/json/json.h"

namespace zarr::core::dropin {

// `before` and `now` are what the mapping gave for the node, then and now. The mapping loses what netCDF
// cannot say, such as the attributes that are objects, so all else keeps its stored form.
Json merge_attributes(const Json& stored, const Json& before, const Json& now);

}  // namespace zarr::core::dropin
