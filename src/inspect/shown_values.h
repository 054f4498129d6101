// What xarray makes of an array's stored numbers. Statistics, plots and printed values all follow it.
#pragma once

#include "cf/encoding.h"
#include "inspect/metadata_diff.h"
#include "tree/array.h"

namespace zarr::core {

// Throws Kind::corrupt for a scale or an offset that is no number.
Encoding encoding_as_shown(const DescribedNode& array, const VariableRole& role);

// Looks in the array's group for a coordinate whose bounds it holds.
VariableRole role_in_group(Array& array);

}  // namespace zarr::core
