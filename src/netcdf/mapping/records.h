// Attributes of a group that keep what Zarr cannot say, so that an export restores it. xarray hides names
// like these. Unused dimensions and the first unlimited one are recorded as a dataset records them.
#pragma once

#include "dataset/group_records.h"

namespace zarr::core::netcdf {

// The names of the group's other unlimited dimensions.
constexpr const char* unlimited_record = "_nc_unlimited";
// {"tas/scale_factor": "float32", "/version": "int16"}, where an export would choose another type.
constexpr const char* attribute_types_record = "_nc_attribute_types";
// {"cloud": {"name": "cloud_t", "labels": ["clear", "stratus"], "values": [0, 1]}}.
constexpr const char* enumerations_record = "_nc_enumerations";
// {"count": true}, for the variables without a _FillValue in which netCDF4 masks netCDF's default one.
constexpr const char* default_fills_record = "_nc_default_fills";

// xarray hides this attribute of a netCDF variable, but would show it in Zarr. So the group keeps it, as in
// {"tas": 2}.
constexpr const char* digits_attribute = "least_significant_digit";
constexpr const char* digits_record = "_nc_least_significant_digits";

}  // namespace zarr::core::netcdf
