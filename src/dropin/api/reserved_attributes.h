// The attributes that netCDF-4 or a store keeps for itself.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin::api {

// For a variable or the root.
bool is_reserved_by_netcdf4(std::string_view name);

// Every group of a netCDF-4 file has these, but lists none of them.
const netcdf::Node& virtual_attributes();

// Throws Limitation for one that would be gone when the store is next opened. `place` is for the message.
void require_storable_attribute_name(const std::string& name, bool is_of_group, const std::string& place);

}  // namespace zarr::core::dropin::api
