// The sizes that netCDF's classic formats can hold.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin::api {

// In any format.
size_t longest_dimension(netcdf::FileFormat format);

// Whether a file of the header's classic format could hold its variables.
bool fits_classic_format(const netcdf::Header& header);

}  // namespace zarr::core::dropin::api
