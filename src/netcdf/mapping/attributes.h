// Gives Zarr's attributes, which are any JSON, the types of netCDF.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// xarray hides this attribute of a netCDF variable, but would show it in Zarr. So the group records it.
constexpr const char* digits_attribute = "least_significant_digit";

// `recorded_type` is the name of the type that it had in a file, or null. `element` is its variable's type.
Type choose_attribute_type(const std::string& name, const Json& value, const Json& recorded_type,
                           const DataType& element);

// Both leave out what other tools keep for themselves.
void map_group_attributes(const Json& attributes, Node& group);
// `records` are the attributes of the variable's group. The caller sets its type first, and its _FillValue.
void map_variable_attributes(const Json& attributes, const Json& records, Variable& variable);

}  // namespace zarr::core::netcdf
