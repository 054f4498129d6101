// The attributes that netCDF-4 keeps for itself.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin::api {

// For a variable or the root.
bool is_reserved_by_netcdf4(std::string_view name);

// Every group of a netCDF-4 file has these, but lists none of them.
const netcdf::Node& virtual_attributes();

}  // namespace zarr::core::dropin::api
