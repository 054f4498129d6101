// What netCDF's programs do to a whole file, done to a store. Only a Zarr hierarchy is ever deleted or
// replaced, or a netCDF file that is in the way of one.
#pragma once

#include <string>

namespace zarr::core::dropin {

// What libzarr calls the store that netCDF has this path for.
std::string store_url(std::string path);

// The same for each spelling of a store's path.
std::string location_of(const std::string& url);

bool store_exists(const std::string& url);

// Throws Kind::not_found, and Kind::exists if the folder holds anything but a Zarr hierarchy.
void delete_store(const std::string& url);

// Replaces the target. If that fails, the store is still at `from`.
void move_store(const std::string& from, const std::string& to);

// The source of these two is a store or a netCDF file. They replace the target once the copy is whole.
void copy_to_store(const std::string& from, const std::string& to);
void copy_to_file(const std::string& from, const std::string& to);

}  // namespace zarr::core::dropin
