// Notices a truncated classic file, whose lost values libnetcdf would read as zeros.
#pragma once

#include <string>

namespace zarr::core::netcdf {

// Throws Kind::corrupt if the file is shorter than its header says. Other formats pass.
void require_whole_if_classic(const std::string& path, const std::string& name);

}  // namespace zarr::core::netcdf
