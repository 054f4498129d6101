// Opens, creates and deletes stores for a netCDF program.
#pragma once

#include "dropin/layer.h"

namespace zarr::core::dropin {

const zarr_netcdf_layer& netcdf_layer();

}  // namespace zarr::core::dropin
