// Reads and writes all that a netCDF file holds besides its values.
#pragma once

#include "netcdf/library.h"
#include "netcdf/stores.h"

namespace zarr::core::netcdf {

// The header's groups are in the order of OpenFile::groups().
Header read_header(const OpenFile& file);

struct VariableId {
  int group;
  int variable;
};

// Defines all in an empty file, and tells the notes of each node. Returns the id of each variable.
std::vector<VariableId> write_header(const OpenFile& file, const Header& header, int deflate_level,
                                     const Notify& notify);

}  // namespace zarr::core::netcdf
