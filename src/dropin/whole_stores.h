// What netCDF's programs do to a whole file, done to a store.
#pragma once

#include <string>

namespace zarr::core::dropin {

// Without the "#mode=..." that a URL has for netCDF.
std::string store_url(const std::string& path);

// Throws Kind::not_found, and Kind::exists if the folder holds anything but a Zarr hierarchy.
void delete_store(const std::string& url);

}  // namespace zarr::core::dropin
