// A folder as a store: one file for each key, replaced atomically.
#pragma once

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

std::shared_ptr<Store> open_directory(const std::string& path, Mode mode, const Settings& settings);

// Null if anything is at `path`. Otherwise an empty store, for which no folder is made yet.
std::shared_ptr<Store> open_if_absent(const std::string& path, const Settings& settings);

}  // namespace zarr::core
