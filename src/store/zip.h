// A zip archive as a store.
#pragma once

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

// Writes gather in a spool file. A flush writes a new archive beside the old one and renames it, so
// a killed writer leaves the old content.
std::shared_ptr<Store> open_zip(const std::string& path, Mode mode, const Settings& settings);

}  // namespace zarr::core
