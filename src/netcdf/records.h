// Attributes that keep what Zarr cannot say, so that an export restores it. xarray hides names like these.
#pragma once

namespace zarrctl::netcdf {

// Of a group, as datasets have it: {"time": {"grows": true}, "lat": {"length": 180}}. Only one may grow.
constexpr const char* dimensions_record = "_nc_dimensions";
// Of a group: the names of its other unlimited dimensions.
constexpr const char* unlimited_record = "_nc_unlimited";
// Of a group: {"tas/scale_factor": "float32", "/version": "int16"}, for all but int32 and float64.
constexpr const char* attribute_types_record = "_nc_attribute_types";
// Of a group: {"cloud": {"name": "cloud_t", "labels": ["clear", "stratus"], "values": [0, 1]}}.
constexpr const char* enumerations_record = "_nc_enumerations";

// xarray hides this attribute of a netCDF variable, but would show it in Zarr. The group keeps it: {"tas":
// 2}.
constexpr const char* digits_attribute = "least_significant_digit";
constexpr const char* digits_record = "_nc_least_significant_digits";

}  // namespace zarrctl::netcdf
