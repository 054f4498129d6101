// Opens, creates or discards the store of a netCDF file.
#pragma once

#include "dropin/storage/file_in_store.h"

namespace zarr::core::dropin {

// Throws as Storage::open() does. `description` is as for FileInStore::load().
FileInStore open_in_store(const std::string& url, Storage::Access access, const Settings& settings,
                          Json* description = nullptr);

// With its folder.
void discard_store(FileInStore& file);

}  // namespace zarr::core::dropin
