// netCDF's groups and variables as uncompressed nodes of format 3, by xarray's conventions.
#pragma once

#include "metadata/array_metadata.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// With the records of what its dimensions and variables cannot say in Zarr.
Json group_attributes(const Header& header, size_t group);

struct MappedVariable {
  ArrayMetadata metadata;
  Json attributes;
};

// The chunks are the variable's own, unless they are so small that they would make a poor store. An axis
// along which files are joined counts as unlimited. Adds to the variable's notes.
MappedVariable map_variable(const Header& header, Variable& variable, std::optional<size_t> joined_axis);

}  // namespace zarr::core::netcdf
