// The stored values that xarray shows as NaN. Unlike the fill value, format 3 has them in attributes.
#pragma once

#include "metadata/array_metadata.h"

namespace zarr::core {

constexpr std::string_view missing_attribute = "_FillValue";
constexpr std::string_view older_missing_attribute = "missing_value";

// A number, or a spelling of format 3's attribute. Throws Kind::corrupt if it is no value of the type.
std::string parse_missing_value(const Json& value, const DataType& type);

// The type that the attribute _Unsigned makes of the stored one. Classic netCDF has no unsigned types and
// OPeNDAP no signed bytes, and both say so with it.
DataType with_meant_sign(const DataType& stored, const Json& attributes);

// Where _Unsigned changes the sign, the value may have either.
std::string parse_missing_value(const Json& value, const DataType& type, const Json& attributes);

// As the attribute of format 3 must have it.
Json print_missing_value(std::string_view element, const DataType& type);

// xarray masks the fill value of format 2. Of an array that it cannot open, nobody meant that.
bool masks_fill_value(const ArrayMetadata& metadata, const Json& attributes);

// The one that a writer should use comes first. What cannot be a value of the type masks nothing.
std::vector<std::string> find_missing_values(const ArrayMetadata& metadata, const Json& attributes);

// By valid_range, valid_min and valid_max. What cannot be a value of the type is no limit.
ValidRange find_valid_range(const DataType& type, const Json& attributes);

// What netCDF leaves in the unwritten parts of a variable without a _FillValue. Empty unless the type is one
// of netCDF's numbers.
std::optional<std::string> netcdf_default_fill(const DataType& type);

}  // namespace zarr::core
