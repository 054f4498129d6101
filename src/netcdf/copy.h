// "copy" from and to netCDF files. Both sides are shown to the library as stores, and it does the copying.
#pragma once

#include "cli/commands/copy_operands.h"

namespace zarrctl::netcdf {

// Only in a build with ZARR_HAVE_NETCDF.
void copy_files(const Files& files, Arguments arguments, Output& out);

}  // namespace zarrctl::netcdf
