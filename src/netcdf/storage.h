// Asks libnetcdf how files store their values.
#pragma once

#include "netcdf/stores.h"

namespace zarr::core::netcdf {

// One file is open at a time.
FileStorage read_storage(std::span<const std::string> paths);

}  // namespace zarr::core::netcdf
