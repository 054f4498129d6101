// The element types that netCDF and Zarr share, and the numbers of attributes in those types.
#pragma once

#include <netcdf.h>

#include "base/elements/data_type.h"
#include "base/json/json.h"

namespace zarr::core::netcdf {

// Both know the numbers, `char` and `string`, and give nothing for any other type.
std::optional<DataType> zarr_type(nc_type type);
std::optional<nc_type> netcdf_type(Type type);

inline bool is_number(const DataType& type) { return type.is_integer() || type.is_real(); }

// Old files are often in Latin-1, which is assumed for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

// One number stands alone, and any other count makes a list.
Json attribute_value(Type type, Bytes elements);
// The reverse. It rounds reals and cuts off fractions. Nothing if an item is no number, or too large.
std::optional<std::string> attribute_elements(const Json& value, Type type);

// A _FillValue or missing_value as one element, or nothing if a variable of this type cannot hold it.
std::optional<std::string> as_element(const Json& value, const DataType& type);

}  // namespace zarr::core::netcdf
