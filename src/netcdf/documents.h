// A netCDF header as the documents of an uncompressed hierarchy in format 3, by xarray's conventions.
#pragma once

#include "netcdf/join.h"

namespace zarrctl::netcdf {

std::string group_document(const Header& header, size_t group);

// Adds to the variable's notes.
std::string array_document(const Header& header, Variable& variable, const Shape& chunks);

// The file's own, unless they are so small that they would make a poor store.
Shape default_chunks(const Header& header, const Variable& variable, std::optional<size_t> joined_axis);

// xarray stores booleans as bytes, with the attribute dtype = "bool".
bool holds_booleans(const Variable& variable);

}  // namespace zarrctl::netcdf
