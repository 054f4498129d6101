// The encodings of a file's variables, and the attributes that describe one.
#pragma once

#include "cf/encoding.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// Whether netCDF4 masks netCDF's default fill value in it.
bool has_default_fill(const Variable& variable);

// What its unwritten elements hold: its _FillValue, or else netCDF's default. Of a string it is the text.
std::string fill_element(const Variable& variable);

// Both are in the order of the header's variables.
std::vector<VariableRole> roles_of(const Header& header);
std::vector<Encoding> encodings_of(const Header& header);

// Makes a variable that was `from` describe values in the encoding `to`, which has no packing.
void describe_as(Variable& variable, const Encoding& from, const Encoding& to);

}  // namespace zarr::core::netcdf
