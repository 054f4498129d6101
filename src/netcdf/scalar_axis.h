// Files that each hold one time, as a scalar, get a dimension to be joined along.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// If `along` is the path of a scalar variable, it becomes the coordinate of a new dimension of length 1. The
// variables that it describes get that dimension as their first.
Header with_axis_for_scalar(Header header, const std::string& along);

}  // namespace zarr::core::netcdf
